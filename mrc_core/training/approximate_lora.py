"""`lora.approximate`: cheaper training steps on a CPU with bf16, for a slightly noisier gradient.

The forward pass multiplies by the frozen weights in int8. The backward pass treats as one token all
those whose gradient is next to nothing, which is most once the model has learned where to look.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any

import torch
from peft.tuners.lora import Linear

from mrc_core.training.fused_lora import factors, gradients

# With the merging from the first step on, XLM-R large never learns to match question and passage.
EXACT_PASSES = 150
_KEPT = 0.999  # Of a gradient's squared norm.
_ROWS = 64  # Tokens are kept in multiples of this, since each new shape needs new kernels.
_SMOOTH_EVERY = 200  # Passes, because training moves the activations' ranges.
_IN_ENCODER = re.compile(r".*\.layer\..*(query|key|value|dense)")


class _Int8:
    """A frozen layer's product, with a scale for each channel (SmoothQuant) and each token."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        self.layer = layer
        self._passes = 0

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        if self._passes % _SMOOTH_EVERY == 0:
            self._smooth(rows)
        self._passes += 1
        scaled = rows * self._channels
        step = torch.maximum(scaled.amax(1), -scaled.amin(1)).clamp_min(1e-6)[:, None] / 126
        unsigned = scaled.div_(step).round_().add_(128).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, 128, *self._weight, None, 1.0, 0, rows.dtype, "none", [], ""
        )
        return torch.addcmul(self.layer.bias, product, step, out=product)

    def _smooth(self, rows: torch.Tensor) -> None:
        weight = self.layer.weight.float()  # (out, in)
        ranges = weight.abs().amax(0).clamp_min(1e-3) / rows.abs().amax(0).clamp_min(0.1)
        self._channels = ranges.sqrt().to(rows.dtype)
        weight /= self._channels
        steps = weight.abs().amax(1).clamp_min(1e-9) / 127
        whole = (weight / steps[:, None]).round().to(torch.int8)
        packed = torch.ops.onednn.qlinear_prepack(whole, list(rows.shape))
        self._weight = packed, steps, torch.zeros(len(steps), dtype=torch.int64)


class _Approximate(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, rows: torch.Tensor, down: torch.Tensor, up: torch.Tensor, frozen: _Int8
    ) -> torch.Tensor:
        ctx.save_for_backward(rows, down, up, frozen.layer.weight)
        return frozen(rows).addmm_(rows @ down.T, up.T)

    @staticmethod
    def backward(ctx: Any, grads: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        rows, down, up, weight = ctx.saved_tensors
        norms = torch.linalg.vector_norm(grads, dim=1).float()
        energy, order = norms.square().sort(descending=True)
        needed = int((energy.cumsum(0) < _KEPT * energy.sum()).sum())
        kept = order[: (needed // _ROWS + 1) * _ROWS - 1]
        # The other tokens are small one by one, but their sum cancels much of the large ones'.
        norms[kept] = 0
        shares = (norms / norms.sum().clamp_min(1e-30)).to(grads.dtype)[None]  # (1, tokens)
        grads = torch.cat([grads.index_select(0, kept), (shares > 0).to(grads.dtype) @ grads])
        for_rows = None
        if ctx.needs_input_grad[0]:
            for_kept = (grads @ weight).addmm_(grads @ up, down)
            for_rows = (shares.T * for_kept[-1]).index_copy_(0, kept, for_kept[:-1])
        rows = torch.cat([rows.index_select(0, kept), shares @ rows])
        return for_rows, *gradients(rows, grads, down, up), None


def approximate(model: torch.nn.Module) -> None:
    """Validation and the first passes of training keep the exact layers."""
    for name, layer in model.named_modules():
        linear = layer.base_layer if isinstance(layer, Linear) else layer
        if isinstance(linear, torch.nn.Linear) and _IN_ENCODER.fullmatch(name):
            layer.forward = partial(_forward, layer, layer.forward, _Int8(linear), count())


def _forward(
    layer: torch.nn.Module, exact: Any, frozen: _Int8, passes: Iterator[int], x: torch.Tensor
) -> Any:
    if not layer.training or next(passes) < EXACT_PASSES:
        return exact(x)
    rows = x.flatten(end_dim=-2).to(frozen.layer.weight.dtype)
    output = (
        _Approximate.apply(rows, *factors(layer), frozen)
        if isinstance(layer, Linear)
        else frozen(rows)
    )
    return output.unflatten(0, x.shape[:-1])
