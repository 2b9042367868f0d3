"""Choosing how a reader's model runs."""

import os
from collections.abc import Sequence

from mrc_core.errors import MrcError
from mrc_core.reader.decode import Backend, Logits
from mrc_core.reader.windows import Window
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.runtime.cpu import CpuModel
from mrc_core.text.vocabulary import Vocabulary

BACKENDS = ("auto", "openvino", "torch", "cuda")

_EXPORTED_MODELS = ("bert", "roberta", "xlm-roberta", "camembert", "electra")


def load_backend(checkpoint: Checkpoint, name: str = "auto") -> tuple[Vocabulary, Backend]:
    """`auto` stays on the CPU: int8 `openvino` if the model allows, else fp32 `torch`."""
    if name == "auto":
        name = os.environ.get("MRC_BACKEND") or "auto"
    if name not in BACKENDS:
        raise MrcError(f"Unknown back end {name!r}; choose from {', '.join(BACKENDS)}.")
    config = checkpoint.config
    exportable = config.get("model_type") in _EXPORTED_MODELS and not config.get("is_decoder")
    if name == "openvino" and not exportable:
        models = ", ".join(_EXPORTED_MODELS)
        raise MrcError(f"The openvino back end takes {models} encoders; use torch.")
    if name in ("auto", "openvino") and exportable:
        return _load_exported(checkpoint)
    from mrc_core.reader.torch_backend import TorchBackend

    backend = TorchBackend.load(checkpoint, device="cuda" if name == "cuda" else "cpu")
    return checkpoint.load_vocabulary(), backend


def _load_exported(checkpoint: Checkpoint) -> tuple[Vocabulary, Backend]:
    # One window at a time on all the cores, since most passages make only one or two.
    model = CpuModel(checkpoint, "question-answering", streams=1)

    def run(windows: Sequence[Window]) -> list[Logits]:
        padded = model([(window.ids, window.type_ids) for window in windows])
        return [logits[: len(window.ids)] for window, logits in zip(windows, padded, strict=True)]

    return model.vocabulary, run
