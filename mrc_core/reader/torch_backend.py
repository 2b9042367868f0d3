"""Running a model with PyTorch: on a GPU, in fp32 for reference, and for any architecture."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from mrc_core.errors import MrcError, first_line
from mrc_core.reader.decode import Logits
from mrc_core.reader.windows import Window
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.runtime.torch_models import load_trained


def model_inputs(model: Any, windows: Sequence[Window]) -> dict[str, torch.Tensor]:
    """Padded tensors, each of shape (windows, longest window)."""
    longest = max(len(window.ids) for window in windows)

    def padded(rows: Iterator[tuple[int, ...]], fill: int) -> torch.Tensor:
        return torch.tensor([[*row, *[fill] * (longest - len(row))] for row in rows])

    inputs = {
        "input_ids": padded((w.ids for w in windows), model.config.pad_token_id or 0),
        "attention_mask": padded(((1,) * len(w.ids) for w in windows), 0),
    }
    if getattr(model.config, "type_vocab_size", 0) > 1:
        inputs["token_type_ids"] = padded((w.type_ids for w in windows), 0)
    device = next(model.parameters()).device
    return {name: tensor.to(device) for name, tensor in inputs.items()}


@contextmanager
def _gpu_errors() -> Iterator[None]:
    """A card that is full, or too old for this PyTorch."""
    try:
        yield
    except (torch.OutOfMemoryError, torch.AcceleratorError) as error:
        raise MrcError(f"The GPU cannot run this reader: {first_line(error)}") from error


class TorchBackend:
    """Runs windows of like length together, up to `batch_tokens` at a time."""

    def __init__(self, model: Any, *, batch_tokens: int = 2_048) -> None:
        self.model = model
        self._batch_tokens = batch_tokens
        self._lock = threading.Lock()

    @classmethod
    def load(cls, checkpoint: Checkpoint, *, device: str = "cpu") -> "TorchBackend":
        if device != "cpu" and not torch.cuda.is_available():
            raise MrcError("This PyTorch sees no CUDA GPU.")
        model = load_trained(transformers.AutoModelForQuestionAnswering, checkpoint)
        if device == "cpu":
            # One at a time: padding moves the last digits, and a batch gains little on a CPU.
            return cls(model, batch_tokens=1)
        with _gpu_errors():
            return cls(model.to(device, torch.float16), batch_tokens=32_768)

    def __call__(self, windows: Sequence[Window]) -> list[Logits]:
        order = sorted(range(len(windows)), key=lambda i: -len(windows[i].ids))
        results: dict[int, Logits] = {}
        while len(results) < len(order):
            size = max(1, self._batch_tokens // len(windows[order[len(results)]].ids))
            batch = order[len(results) : len(results) + size]
            with self._lock, torch.no_grad(), _gpu_errors():
                output = self.model(**model_inputs(self.model, [windows[i] for i in batch]))
            logits = torch.stack([output.start_logits, output.end_logits], -1).float().cpu().numpy()
            results |= {i: row[: len(windows[i].ids)] for i, row in zip(batch, logits, strict=True)}
        return [results[i] for i in range(len(windows))]
