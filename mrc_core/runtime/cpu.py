"""Running an exported model on the CPU with OpenVINO. Nothing here imports torch."""

import threading
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import openvino
import tokenizers
from numpy.typing import NDArray

from mrc_core.files import file_digest
from mrc_core.runtime.cache import (
    EMBEDDINGS_FILE,
    GRAPH_FILE,
    TOKENIZER_FILE,
    Task,
    calibration_file,
    exported_folder,
)
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.runtime.embeddings import Embeddings
from mrc_core.runtime.machine import thread_count
from mrc_core.text.vocabulary import Vocabulary

Row = tuple[Sequence[int], Sequence[int]]  # Token IDs and their type IDs.

# XLM-R's vocabulary takes most of a second and 250 MB, so models with the same one share it.
_vocabularies: weakref.WeakValueDictionary[bytes, Vocabulary] = weakref.WeakValueDictionary()
_vocabularies_lock = threading.Lock()

# OpenVINO fills its tables of NumPy types on first use, under a C++ lock, and lets go of the GIL
# meanwhile. A second thread would wait for that lock while it held the GIL, so fill them now.
_ = openvino.Tensor(np.zeros(1, np.float32)).data


class CpuModel:
    """Runs each row alone, so that no result depends on its batch.

    The cores are divided among `streams` rows at a time. Threads may share the model.
    """

    def __init__(self, checkpoint: Checkpoint, task: Task, *, streams: int) -> None:
        folder = exported_folder(checkpoint, task)
        core = openvino.Core()
        # Between a calibrated model's int8 products, bf16 is faster and adds next to no error.
        capabilities = core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        bf16 = calibration_file(checkpoint, task) and "BF16" in capabilities
        options = {
            "NUM_STREAMS": streams,
            "INFERENCE_NUM_THREADS": thread_count(),
            "INFERENCE_PRECISION_HINT": "bf16" if bf16 else "f32",
            "ENABLE_CPU_PINNING": False,  # A pinned thread cannot leave a busy core.
            "CACHE_DIR": str(folder / "compiled"),
            "CACHE_MODE": "OPTIMIZE_SIZE",  # With no second copy of the weights.
        }
        self._workers = ThreadPoolExecutor(streams)
        self._local = threading.local()
        compiling = self._workers.submit(core.compile_model, folder / GRAPH_FILE, "CPU", options)
        self.vocabulary = _load_vocabulary(folder / TOKENIZER_FILE)
        self._embeddings = Embeddings(folder / EMBEDDINGS_FILE)
        self._positions = checkpoint.positions
        self._compiled = compiling.result()

    def __call__(self, rows: Sequence[Row]) -> list[NDArray[np.float32]]:
        return list(self._workers.map(self._run, rows))

    def _run(self, row: Row) -> NDArray[np.float32]:
        if not hasattr(self._local, "request"):
            self._local.request = self._compiled.create_infer_request()
        inputs = row_inputs(row, self._embeddings, self._positions)
        output: NDArray[np.float32] = self._local.request.infer(inputs)[0][0]
        return output


def row_inputs(row: Row, embeddings: Embeddings, positions: int) -> list[NDArray[Any]]:
    """Embeddings, type IDs and a mask, each with a leading axis of 1.

    OpenVINO generates kernels for each new length, which takes as long as reading 60 tokens. So a
    row is padded to one of a few lengths, which depends on nothing but its own.
    """
    ids, type_ids = row
    padding = min(-len(ids) % (8 if len(ids) < 64 else 16), positions - len(ids))
    return [
        np.pad(embeddings(ids), ((0, padding), (0, 0)), "edge")[None],
        np.array([[*type_ids, *[0] * padding]], np.int64),
        np.array([[1] * len(ids) + [0] * padding], np.float32),
    ]


def _load_vocabulary(path: Path) -> Vocabulary:
    key = file_digest(path)
    with _vocabularies_lock:
        vocabulary = _vocabularies.get(key) or Vocabulary(tokenizers.Tokenizer.from_file(str(path)))
        _vocabularies[key] = vocabulary
    return vocabulary
