"""`training.whiten`: training an adapter as if its layers' inputs had no dominant directions.

XLM-R's hidden states share a few directions that are tens of times as strong as the rest. Adam
spends its steps on those, which moves every token alike: the loss jumps at a learning rate that is
still too low for anything else. Here LoRA's down matrix is a trained matrix times a fixed one that
shrinks those directions. The product is what is saved, so the adapter is an ordinary one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import torch
from peft.tuners.lora import Linear
from torch.nn.utils import parametrize

_DIRECTIONS = 64
_ROWS = 400  # Of each pass, for each layer.


class _Shrunk(torch.nn.Module):
    """Scales the leading singular directions of `rows` down to the weakest of them."""

    directions: torch.Tensor  # (in, directions)
    scales: torch.Tensor

    def __init__(self, rows: torch.Tensor) -> None:
        super().__init__()
        # A few questions span few directions, and most of those must be left to learn from.
        distinct = len(rows.sum(1).unique())
        count = min(_DIRECTIONS, 1 + distinct // 8, rows.shape[1] // 2)
        _, strengths, directions = torch.svd_lowrank(rows, count)
        scales = (strengths[-1] / strengths).clamp_min(1e-2)
        self.register_buffer("directions", directions, persistent=False)
        self.register_buffer("scales", scales, persistent=False)

    def forward(self, down: torch.Tensor) -> torch.Tensor:
        return self.scaled(down, self.scales)

    def scaled(self, down: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
        with torch.autocast(down.device.type, enabled=False):
            return down + (down @ self.directions * (scales - 1)) @ self.directions.T


@contextmanager
def whitened(model: torch.nn.Module, run_samples: Callable[[], object]) -> Iterator[None]:
    """`run_samples` passes a few batches through the model, the same on every process and start."""
    layers = [layer for layer in model.modules() if isinstance(layer, Linear)]
    torch.manual_seed(0)
    for layer, rows in _inputs(layers, run_samples).items():
        down, shrunk = layer.lora_A["default"], _Shrunk(torch.cat(rows).float())
        if layer.lora_B["default"].weight.any():  # A trained adapter must stay what it is.
            down.weight.data = shrunk.scaled(down.weight.data, 1 / shrunk.scales)
        parametrize.register_parametrization(down, "weight", shrunk)
    yield
    for layer in layers:
        parametrize.remove_parametrizations(layer.lora_A["default"], "weight")


def _inputs(layers: list[Linear], run: Callable[[], object]) -> dict[Linear, list[torch.Tensor]]:
    seen = defaultdict(list)

    def keep(layer: Linear, inputs: tuple[torch.Tensor, ...]) -> None:
        rows = inputs[0].flatten(end_dim=-2)
        seen[layer].append(rows[torch.randperm(len(rows))[:_ROWS]])

    with ExitStack() as hooks, torch.no_grad():
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(keep))
        run()
    return seen
