"""LoRA for a CPU in bf16, where passes over the activations cost as much as the products do.

PEFT computes the adapter's branch beside the layer, scales it and adds it. Here the adapter is
added to the weight, which is far smaller than a batch's activations, and the layer is one product.
"""

from functools import partial
from typing import Any

import torch
from peft.tuners.lora import Linear


class _Merged(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, x: torch.Tensor, down: torch.Tensor, up: torch.Tensor, layer: torch.nn.Linear
    ) -> torch.Tensor:
        weight = torch.addmm(layer.weight, up, down)  # (out, in)
        ctx.save_for_backward(x, down, up, weight)
        return torch.nn.functional.linear(x, weight, layer.bias)

    @staticmethod
    def backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        x, down, up, weight = ctx.saved_tensors
        rows, grads = x.flatten(end_dim=-2), grad.flatten(end_dim=-2)  # (tokens, in), (tokens, out)
        for_x = (grads @ weight).view_as(x) if ctx.needs_input_grad[0] else None
        return for_x, (grads @ up).T @ rows, (rows @ down.T).T.mm(grads).T, None


def fuse(model: torch.nn.Module) -> None:
    for layer in model.modules():
        if isinstance(layer, Linear):
            layer.forward = partial(_forward, layer)


def factors(layer: Linear) -> tuple[torch.Tensor, torch.Tensor]:
    """The adapter's scaled down and up matrices, in the frozen weights' precision."""
    dtype = layer.base_layer.weight.dtype
    down = layer.lora_A["default"].weight * layer.scaling["default"]
    return down.to(dtype), layer.lora_B["default"].weight.to(dtype)


def _forward(layer: Linear, x: torch.Tensor) -> torch.Tensor:
    down, up = factors(layer)
    return _Merged.apply(x.to(down.dtype), down, up, layer.base_layer)
