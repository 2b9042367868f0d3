"""The default back end on a CPU: a prepared int8 graph under ONNX Runtime."""

import os
import threading
import weakref
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import tokenizers

from mrc_core.reader.decode import Logits
from mrc_core.reader.prepared import GRAPH_FILE, TOKENIZER_FILE, WORDS_FILE, prepared_folder
from mrc_core.reader.pruning import PrunedVocabulary, is_pruned
from mrc_core.reader.settings import ReaderSettings
from mrc_core.reader.windows import Window
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.text.vocabulary import Vocabulary

onnxruntime.disable_telemetry_events()


class OnnxBackend:
    """Runs each window alone and unpadded.

    Int8 takes one scale for a whole tensor, so in a batch a window's logits would change with its
    neighbours.
    """

    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / GRAPH_FILE, thread_count())
        self._row_bytes = 2 * self._session.get_inputs()[0].shape[2]
        # Read row by row: most of a multilingual table is never used, and need not be in memory.
        self._words = (folder / WORDS_FILE).open("rb", buffering=0)
        self._words_lock = threading.Lock()
        weakref.finalize(self, self._words.close)

    def __call__(self, windows: Sequence[Window]) -> list[Logits]:
        return [self._run(window) for window in windows]

    def _run(self, window: Window) -> Logits:
        rows = {}
        with self._words_lock:
            for token in set(window.ids):
                self._words.seek(token * self._row_bytes)
                rows[token] = self._words.read(self._row_bytes)
        words = np.frombuffer(b"".join(rows[token] for token in window.ids), np.float16)
        inputs = {
            "words": words.astype(np.float32).reshape(1, len(window.ids), -1),
            "types": np.array(window.type_ids, np.int64),
        }
        logits: Logits = self._session.run(None, inputs)[0][0]
        return logits


def load_prepared(checkpoint: Checkpoint) -> tuple[Vocabulary, OnnxBackend]:
    folder = prepared_folder(checkpoint)
    # With no analyzer the tokenizer is given whole texts, so it needs all its pieces.
    by_piece = ReaderSettings.load(checkpoint.folder).tokenization.analyzer != "none"
    backend = OnnxBackend(folder)  # First: its peak of memory passes before the vocabulary comes.
    if by_piece and is_pruned(folder):
        return PrunedVocabulary(folder), backend
    return Vocabulary(tokenizers.Tokenizer.from_file(str(folder / TOKENIZER_FILE))), backend


def thread_count() -> int:
    """MRC_THREADS, or the cores that this process may use: a container sees its host's too."""
    if (asked := os.environ.get("MRC_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = Path("/sys/fs/cgroup/cpu.max")
    quota, period = limit.read_text().split() if limit.exists() else ("max", "")
    return min(cores or 1, 8 if quota == "max" else max(1, round(int(quota) / int(period))), 8)


def open_session(graph: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It plans memory anew for every length.
    options.log_severity_level = 3
    # Without VNNI, sums of signed int8 products clip on x86; this makes the weights unsigned there.
    options.add_session_config_entry("session.x64quantprecision", "1")
    options.add_session_config_entry("session.force_spinning_stop", "1")  # Idle between windows.
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # Its kernel is six times slower than the two.
    )
