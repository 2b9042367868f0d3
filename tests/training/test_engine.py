from datetime import timedelta
from unittest.mock import Mock

import pytest
import torch
from safetensors.torch import save_file

from mrc_core.errors import MrcError
from mrc_core.training.engine import Job, fit, make_accelerator
from mrc_core.training.recipe import Optimization
from mrc_core.training.runs import read_log

X = torch.randn(24, 3, generator=torch.Generator().manual_seed(0))


def run(folder, *, size=2, width=1, validate=None, scale=1.0, **settings):
    folder.mkdir(exist_ok=True)
    torch.manual_seed(0)
    model = torch.nn.Linear(3, width)

    def loss(wrapped, index):
        rows = X[index * size : (index + 1) * size]
        return scale * (wrapped(rows) - rows[:, :1]).square().mean(), size

    job = Job(model, len(X) // size, loss, validate and (lambda: validate(model)))
    settings = Optimization(learning_rate=0.1, **settings)
    return model, fit(make_accelerator("fp32"), job, settings, folder=folder, seed=0)


def test_accumulation_equals_a_larger_batch(tmp_path):
    small, facts = run(tmp_path / "small", size=2, accumulation=3)
    large, _ = run(tmp_path / "large", size=6)
    assert (facts["step"], facts["tokens"]) == (4, 24)
    torch.testing.assert_close(small.weight, large.weight)
    losses = [read_log(tmp_path / name)[-1]["loss"] for name in ("small", "large")]
    assert losses[0] == pytest.approx(losses[1])


def test_the_best_checkpoint_is_kept_and_not_the_last(tmp_path):
    seen = []

    def validate(model):
        seen.append(model.weight.detach().clone())
        return {"f1": [10, 50, 20][len(seen) - 1], "other": len(seen)}

    model, facts = run(tmp_path, validate=validate, validate_every=4)
    assert (facts["step"], facts["best_step"], facts["validation"]["f1"]) == (12, 8, 50)
    assert torch.equal(model.weight, seen[1])
    assert not torch.equal(model.weight, seen[2])


def test_max_steps_ends_the_run(tmp_path):
    assert run(tmp_path, max_steps=5)[1]["step"] == 5


def test_a_run_that_diverges_stops_before_it_saves(tmp_path):
    with pytest.raises(MrcError, match="not finite at step 1"):
        run(tmp_path, scale=float("inf"), save_every=1)
    assert not (tmp_path / "checkpoint.safetensors").exists()


def run_scaled(folder, overflowing=(), stop_at=None):
    """With fp16's gradient scaler, which the CPU has too."""
    folder.mkdir(exist_ok=True)
    torch.manual_seed(0)
    model, accelerator = torch.nn.Linear(3, 1), make_accelerator("fp32")
    accelerator.scaler = torch.amp.GradScaler("cpu", init_scale=1024.0, growth_interval=7)

    def loss(wrapped, index):
        if index == stop_at:
            raise KeyboardInterrupt
        value = (wrapped(X[index]) - X[index, 0]).square().mean()
        return value * (torch.inf if index in overflowing else 1), 1

    settings = Optimization(learning_rate=0.1, save_every=4)
    fit(accelerator, Job(model, len(X), loss, None), settings, folder=folder, seed=0)
    return model, accelerator.scaler.state_dict()


def test_fp16_skips_an_overflow_and_resumes_with_its_scale(tmp_path):
    overflowing = {2, 4, 5, 6, 7, 23}
    whole, scaler = run_scaled(tmp_path / "whole", overflowing)
    assert whole.weight.isfinite().all()
    assert torch.tensor([entry["loss"] for entry in read_log(tmp_path / "whole")]).isfinite().all()
    with pytest.raises(KeyboardInterrupt):
        run_scaled(tmp_path / "resumed", overflowing, stop_at=13)
    resumed, resumed_scaler = run_scaled(tmp_path / "resumed", overflowing)
    assert resumed_scaler == scaler
    torch.testing.assert_close(resumed.weight, whole.weight)


def test_fp16_that_only_overflows_ends_the_run(tmp_path):
    with pytest.raises(MrcError, match="not finite at step 22"):
        run_scaled(tmp_path, range(2, 24))


def test_processes_wait_for_a_corpus_that_takes_days_to_prepare(monkeypatch):
    made = Mock(return_value=Mock(num_processes=1))
    monkeypatch.setattr("mrc_core.training.engine.Accelerator", made)
    make_accelerator("fp32")
    assert made.call_args.kwargs["kwargs_handlers"][0].timeout > timedelta(days=7)


def test_a_checkpoint_that_does_not_fit_is_refused(tmp_path):
    run(tmp_path)
    with pytest.raises(MrcError, match="as many processes"):
        run(tmp_path, accumulation=2)
    with pytest.raises(MrcError, match="does not fit the base"):
        run(tmp_path, width=2)
    checkpoint = tmp_path / "checkpoint.safetensors"
    checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    with pytest.raises(MrcError, match="damaged"):
        run(tmp_path)
    save_file({}, checkpoint, {"facts": '{"format_version": 2}'})
    with pytest.raises(MrcError, match="format version 2"):
        run(tmp_path)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_fp16_needs_a_gpu():
    with pytest.raises(MrcError, match="needs a GPU"):
        make_accelerator("fp16")
