"""Running a masked language model's head on the masked places alone."""

from typing import Any

import torch
from peft import PeftModel
from torch.utils.hooks import RemovableHandle


def head_only_at(model: Any, masked: torch.Tensor) -> RemovableHandle:
    """Within this `with` block, the word logits have the shape (1, masked places, vocabulary).

    `masked` is boolean, of shape (rows, length). With a large vocabulary, the head at every place
    would cost more than the encoder.
    """

    def keep_masked(_module: Any, _inputs: Any, output: Any) -> None:
        output.last_hidden_state = output.last_hidden_state[masked][None]

    plain = model.get_base_model() if isinstance(model, PeftModel) else model
    handle: RemovableHandle = plain.base_model.register_forward_hook(keep_masked)
    return handle
