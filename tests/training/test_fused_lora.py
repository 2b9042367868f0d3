import copy

import torch
from peft import LoraConfig, get_peft_model

from mrc_core.training.fused_lora import fuse


def test_outputs_and_gradients_are_those_of_pefts_own_layers():
    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Linear(6, 9), torch.nn.GELU(), torch.nn.Linear(9, 4))
    config = LoraConfig(r=2, lora_alpha=6, target_modules=["0", "2"], init_lora_weights=False)
    plain = get_peft_model(layers, config)
    fused = copy.deepcopy(plain)
    fuse(fused)
    x, results = torch.randn(3, 5, 6), []
    for model in plain, fused:
        output = model(x)
        output.transpose(0, 1).square().sum().backward()
        results.append([output, *(p.grad for p in model.parameters() if p.requires_grad)])
    assert "Merged" in results[1][0].grad_fn.name()
    torch.testing.assert_close(*results)
