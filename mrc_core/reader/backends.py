"""Choosing how a model runs."""

import importlib.util
import os
import shutil
from pathlib import Path

from mrc_core.errors import MrcError
from mrc_core.reader.decode import Backend
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.text.vocabulary import Vocabulary

BACKENDS = ("auto", "onnx", "torch", "cuda")

_ONNX_MODELS = ("bert", "roberta", "xlm-roberta", "camembert", "electra")


def load_backend(checkpoint: Checkpoint, name: str = "auto") -> tuple[Vocabulary, Backend]:
    """`auto` is `cuda` with a GPU, else int8 `onnx` if the model allows, else fp32 `torch`."""
    if name == "auto":
        name = os.environ.get("MRC_BACKEND") or "auto"
    if name not in BACKENDS:
        raise MrcError(f"Unknown back end {name!r}; choose from {', '.join(BACKENDS)}.")
    if name == "auto":
        name = "cuda" if _has_gpu() else "onnx" if _fits_onnx(checkpoint) else "torch"
    if name == "onnx":
        if not _fits_onnx(checkpoint):
            raise MrcError(f"The onnx back end takes {', '.join(_ONNX_MODELS)} models; use torch.")
        from mrc_core.reader.onnx_backend import load_prepared

        return load_prepared(checkpoint)
    from mrc_core.reader.torch_backend import TorchBackend

    backend = TorchBackend.load(checkpoint, device="cuda" if name == "cuda" else "cpu")
    return checkpoint.load_vocabulary(), backend


def _fits_onnx(checkpoint: Checkpoint) -> bool:
    config = checkpoint.config
    return (
        config.get("model_type") in _ONNX_MODELS
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


def _has_gpu() -> bool:
    """Importing torch takes seconds, so first rule out a missing driver and a CPU build."""
    spec = importlib.util.find_spec("torch")
    if not (shutil.which("nvidia-smi") and spec and spec.origin):
        return False
    if not any(Path(spec.origin).parent.glob("lib/*torch_cuda*")):
        return False
    import torch

    return torch.cuda.is_available()
