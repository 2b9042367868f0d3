import copy

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import BertConfig, BertForQuestionAnswering

from mrc_core.training import approximate_lora
from mrc_core.training.engine import cpu_has_bf16
from mrc_core.training.fused_lora import fuse

pytestmark = pytest.mark.skipif(not cpu_has_bf16(), reason="needs a processor with bf16")


@pytest.fixture
def models():
    """An exact and an approximate one, with an adapter on the upper two of three layers."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2}
    dropouts = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    config = BertConfig(vocab_size=99, num_hidden_layers=3, **sizes, **dropouts)
    targets = r".*layer\.[12]\..*(query|key|value|dense)"
    lora = LoraConfig(r=4, target_modules=targets, init_lora_weights=False)
    exact = get_peft_model(BertForQuestionAnswering(config).bfloat16(), lora)
    cheap = copy.deepcopy(exact)
    fuse(exact)
    fuse(cheap)
    approximate_lora.approximate(cheap)
    return exact, cheap


def test_the_gradient_keeps_its_direction_and_size(models, monkeypatch):
    monkeypatch.setattr(approximate_lora, "EXACT_PASSES", 0)
    ids, edges = torch.randint(99, (6, 120)), torch.randint(120, (6,))
    gradients = []
    for model in models:
        model.train()(input_ids=ids, start_positions=edges, end_positions=edges).loss.backward()
        found = [p.grad.flatten() for p in model.parameters() if p.requires_grad]
        gradients.append(torch.cat(found))
    exact, cheap = gradients
    assert 0 < (exact - cheap).norm() < 0.15 * exact.norm()


def test_validation_and_the_first_passes_are_exact(models, monkeypatch):
    monkeypatch.setattr(approximate_lora, "EXACT_PASSES", 2)
    ids = torch.randint(99, (2, 20))
    same = [
        torch.equal(*(model.train(training)(input_ids=ids).start_logits for model in models))
        for training in (True, False, True, True, False)
    ]
    assert same == [True, True, True, False, True]
