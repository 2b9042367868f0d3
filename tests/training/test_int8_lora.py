import copy

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import BertConfig, BertForQuestionAnswering

from mrc_core.training.engine import cpu_has_bf16
from mrc_core.training.fused_lora import fuse
from mrc_core.training.int8_lora import use_int8

WITH_BF16 = pytest.mark.skipif(not cpu_has_bf16(), reason="needs a processor with bf16")


@pytest.fixture(params=[torch.float32, pytest.param(torch.bfloat16, marks=WITH_BF16)], ids=str)
def models(request):
    """One in floats and one in int8, with an adapter on the upper two of three layers."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2}
    dropouts = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    config = BertConfig(vocab_size=99, num_hidden_layers=3, **sizes, **dropouts)
    targets = r".*layer\.[12]\..*(query|key|value|dense)"
    lora = LoraConfig(r=4, target_modules=targets, init_lora_weights=False)
    exact = get_peft_model(BertForQuestionAnswering(config).to(request.param), lora)
    cheap = copy.deepcopy(exact)
    if request.param is torch.bfloat16:
        fuse(exact)
        fuse(cheap)
    use_int8(cheap)
    return exact, cheap


@pytest.mark.parametrize("scale", [1, 1e-6])
def test_the_gradient_keeps_its_direction_and_size_however_small(models, scale):
    ids, edges = torch.randint(99, (6, 120)), torch.randint(120, (6,))
    gradients = []
    for model in models:
        loss = model.train()(input_ids=ids, start_positions=edges, end_positions=edges).loss
        (scale * loss).backward()
        found = [p.grad.flatten() for p in model.parameters() if p.requires_grad]
        gradients.append(torch.cat(found))
    exact, cheap = gradients
    assert 0 < (exact - cheap).norm() < 0.1 * exact.norm()


def test_validation_after_training_has_the_exact_weights(models):
    ids = torch.randint(99, (2, 20))
    same = [
        torch.equal(*(model.train(training)(input_ids=ids).start_logits for model in models))
        for training in (True, False)
    ]
    assert same == [False, True]
