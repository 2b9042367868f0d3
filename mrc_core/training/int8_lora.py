"""`lora.int8`: faster training on a CPU, by multiplying by the frozen weights in int8.

That holds for both passes, as in SwitchBack (Wortsman et al., 2023). The adapter's own products,
and validation, stay in bf16 or fp32.
"""

import re
from functools import partial
from typing import Any

import torch
from peft.tuners.lora import Linear

from mrc_core.training.fused_lora import factors

_SMOOTH_EVERY = 200  # Passes, because training moves the channels' ranges.
_TINY = 1e-20
_IN_ENCODER = re.compile(r".*\.layer\..*(query|key|value|dense)")


class _Int8:
    """`rows @ weight.T + bias`, with a scale for each channel (SmoothQuant) and each row."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None = None) -> None:
        self._exact, self._bias = weight, bias
        self._passes = 0

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        if self._passes % _SMOOTH_EVERY == 0:
            self._smooth(rows)
        self._passes += 1
        unsigned, step = _quantize(rows, self._channels)
        product = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, 128, *self._weight, None, 1.0, 0, rows.dtype, "none", [], ""
        )
        if self._bias is None:
            return product.mul_(step)
        return torch.addcmul(self._bias, product, step, out=product)

    def _smooth(self, rows: torch.Tensor) -> None:
        weight, peaks = self._exact.float().contiguous(), rows.abs().amax(0).float()  # (out, in)
        peaks = (peaks / (peaks.mean() + _TINY)).clamp_min(0.1)
        self._channels = (weight.abs().amax(0).clamp_min(1e-3) / peaks).sqrt().to(rows.dtype)
        weight = weight / self._channels
        steps = weight.abs().amax(1).clamp_min(1e-9) / 127
        whole = (weight / steps[:, None]).round().to(torch.int8)
        packed = torch.ops.onednn.qlinear_prepack(whole, list(rows.shape))
        self._weight = packed, steps, torch.zeros(len(steps), dtype=torch.int64)


def _quantize(rows: torch.Tensor, channels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    scaled = rows * channels
    step = torch.maximum(scaled.amax(1), -scaled.amin(1)).clamp_min(_TINY)[:, None] / 126
    return scaled.div_(step).round_().add_(128).to(torch.uint8), step


class _Adapted(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, rows: torch.Tensor, down: torch.Tensor, up: torch.Tensor, *frozen: _Int8
    ) -> torch.Tensor:
        low = rows @ down.T  # (tokens, rank)
        ctx.save_for_backward(rows, low, down, up)
        forward, ctx.transposed = frozen
        return forward(rows).addmm_(low, up.T)

    @staticmethod
    def backward(ctx: Any, grads: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        rows, low, down, up = ctx.saved_tensors
        grads = grads.contiguous()
        for_low = grads @ up
        for_rows = ctx.transposed(grads).addmm_(for_low, down) if ctx.needs_input_grad[0] else None
        return for_rows, for_low.T @ rows, (low.T @ grads).T, None, None


def use_int8(model: torch.nn.Module) -> None:
    for name, layer in model.named_modules():
        linear = layer.base_layer if isinstance(layer, Linear) else layer
        if isinstance(linear, torch.nn.Linear) and _IN_ENCODER.fullmatch(name):
            frozen = _Int8(linear.weight.data, linear.bias.data), _Int8(linear.weight.data.T)
            layer.forward = partial(_forward, layer, layer.forward, frozen)


def _forward(layer: Any, exact: Any, frozen: tuple[_Int8, ...], x: torch.Tensor) -> Any:
    if not layer.training:
        return exact(x)
    rows = x.flatten(end_dim=-2).to(layer.weight.dtype)
    adapted = isinstance(layer, Linear)
    output = _Adapted.apply(rows, *factors(layer), *frozen) if adapted else frozen[0](rows)
    return output.unflatten(0, x.shape[:-1])
