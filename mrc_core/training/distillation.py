"""`teacher`: training a reader towards another's probabilities for each start and end."""

from collections.abc import Sequence

import torch
from torch.nn.functional import kl_div
from torch.nn.utils.rnn import pad_sequence

from mrc_core.errors import MrcError
from mrc_core.reader.backends import load_backend
from mrc_core.reader.reader import Reader
from mrc_core.reader.windows import Window
from mrc_core.runtime.checkpoint import find_checkpoint

_TEMPERATURE = 2.0
_WEIGHT = 0.7  # Of the teacher in the loss. The labels have the rest.


class Teacher:
    """It reads the student's own windows, so the two must share a vocabulary."""

    def __init__(self, name: str, student: Reader, device: torch.device) -> None:
        teacher = find_checkpoint(None if name == "shipped" else name)
        vocabulary, self._read = load_backend(teacher, "cuda" if device.type == "cuda" else "auto")
        if vocabulary.backend.get_vocab() != student.tokenizer.vocabulary.backend.get_vocab():
            raise MrcError(f"The teacher {name} has another vocabulary than the base.")
        if student.windower.length > (most := teacher.positions):
            raise MrcError(f"The teacher {name} reads {most} tokens; lower windows.length.")

    def mixed(
        self, label_loss: torch.Tensor, logits: torch.Tensor, windows: Sequence[Window]
    ) -> torch.Tensor:
        """`logits` are the student's, as `span_logits` gives them."""
        rows = [torch.tensor(row) for row in self._read(windows)]
        taught = pad_sequence(rows, batch_first=True, padding_value=-1e9).to(logits)
        divergence = kl_div(
            (logits / _TEMPERATURE).log_softmax(1),
            (taught / _TEMPERATURE).softmax(1),
            reduction="none",
        )
        return label_loss.lerp(_TEMPERATURE**2 * divergence.sum(1).mean(), _WEIGHT)
