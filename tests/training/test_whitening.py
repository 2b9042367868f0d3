import pytest
import tiny
import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file

from mrc_core import Reader
from mrc_core.training import engine
from mrc_core.training.whitening import whitened

WIDTH = 128
WHITE = {"lora": {"rank": 8, "alpha": 16}, "training": {"whiten": True, "save_every": 10}}


@pytest.fixture
def rows():
    """Noise about a mean that is thirty times as strong as any other direction."""
    torch.manual_seed(0)
    return torch.randn(400, WIDTH) + 30 / WIDTH**0.5


def adapted(*, trained):
    lora = LoraConfig(r=4, target_modules=["0"], init_lora_weights=not trained)
    return get_peft_model(torch.nn.Sequential(torch.nn.Linear(WIDTH, WIDTH)), lora)


def common_part(model, rows):
    """Of the change that one step of Adam makes to the outputs, the part that all rows share."""
    before, wanted = model(rows).detach(), torch.randn(len(rows), WIDTH)
    optimizer = torch.optim.Adam([p for p in model.parameters() if p.requires_grad])
    (model(rows) * wanted).sum().backward()
    optimizer.step()
    change = (model(rows) - before).detach()
    return change.mean(0).square().sum() / change.square().sum(1).mean()


def test_a_step_no_longer_moves_every_row_alike(rows):
    plain, model = adapted(trained=False), adapted(trained=False)
    with whitened(model, lambda: model(rows)):
        assert common_part(model, rows) < 0.1 < 0.7 < common_part(plain, rows)


def test_a_few_rows_shown_often_can_still_be_learned(rows):
    model, few = adapted(trained=False), rows[:10].repeat(40, 1)
    with whitened(model, lambda: model(few)):
        down = model.base_model.model[0].lora_A["default"]
        assert down(few).std(0).mean() > 0.3  # It is about 0.55 unshrunk.


def test_a_trained_adapter_is_the_same_before_during_and_after(rows):
    model = adapted(trained=True)
    before, names = model(rows), model.state_dict().keys()
    with whitened(model, lambda: model(rows)):
        torch.testing.assert_close(model(rows), before, atol=1e-3, rtol=0)
    torch.testing.assert_close(model(rows), before, atol=1e-3, rtol=0)
    assert model.state_dict().keys() == names


def test_a_run_learns_and_resumes_to_the_same_adapter(tmp_path, monkeypatch):
    tiny.train(tmp_path, output=str(tmp_path / "whole"), **WHITE)
    assert tiny.accuracy(Reader.load(tmp_path / "whole" / "adapter", backend="torch")) >= 0.8

    def save_and_stop(*arguments, save=engine.save_state):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(engine, "save_state", save_and_stop)
        tiny.train(tmp_path, **WHITE)
    tiny.train(tmp_path, **WHITE)
    weights = [load_file(tmp_path / run / "model.safetensors") for run in ("run", "whole")]
    torch.testing.assert_close(*weights, atol=1e-4, rtol=0)
