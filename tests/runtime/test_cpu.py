import json
import os
import platform
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st

from mrc_core import Reader
from mrc_core.data.dataset import read_dataset
from mrc_core.paths import resource
from mrc_core.runtime.cpu import row_inputs
from mrc_core.runtime.embeddings import Embeddings, save_embeddings
from mrc_core.runtime.machine import thread_count

READ = """
import json, sys
from mrc_core import Reader
from mrc_core.reader.windows import Window
import openvino
openvino.Core.get_property = lambda *_: ["FP32", "INT8"]  # It does not heed ONEDNN_MAX_CPU_ISA.
windows = [Window(ids, types, 0, range(0)) for ids, types in json.load(sys.stdin)]
print(json.dumps([logits.tolist() for logits in Reader.load().backend(windows)]))
"""


def windows_of(reader, pairs):
    tokenize = reader.tokenizer.tokenize
    return [window for pair in pairs for window in reader.windower.slide(*map(tokenize, pair))]


def error(logits, exact):
    """The mean error, as a share of the logits' spread."""
    logits, exact = np.concatenate(logits), np.concatenate(exact)
    return np.abs(logits - exact).mean() / exact.std()


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_int8_logits_agree_with_torch(exported, architecture):
    model = tiny.trained_reader(architecture)
    exact, int8 = Reader.load(model, backend="torch"), Reader.load(model)
    rows = [*tiny.records(6, seed=8), *tiny.records(1, fillers=60)]
    windows = windows_of(exact, [(row["question"], row["context"]) for row in rows])
    assert len(exported) == 1
    assert error(int8.backend(windows), exact.backend(windows)) < 0.02
    assert tiny.accuracy(int8) >= 0.8


@pytest.fixture(scope="module")
def windows(reader):
    records = read_dataset(resource("assets", "qa", "handbook-dev.json"))[::50][:3]
    english = "How long does a patent last?", "A patent lasts twenty years from its filing date."
    return windows_of(reader, [*((r.question, r.passage) for r in records), english])


@pytest.fixture(scope="module")
def exact(windows):
    return Reader.load(backend="torch").backend(windows)


def test_the_shipped_reader_agrees_with_torch_in_any_batch_and_thread(reader, windows, exact):
    together = reader.backend(windows)
    assert error(together, exact) < 0.08
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda window: reader.backend([window])[0], windows[::-1]))[::-1]
    assert all(map(np.array_equal, together, alone))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86 processor")
def test_the_shipped_reader_agrees_with_torch_without_vnni_or_bf16(windows, exact):
    done = subprocess.run(
        [sys.executable, "-c", READ],
        input=json.dumps([(window.ids, window.type_ids) for window in windows]).encode(),
        stdout=subprocess.PIPE,
        env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "PYTHONPATH": str(resource())},
        check=True,
    )
    assert error(json.loads(done.stdout), exact) < 0.08


TABLE = np.random.default_rng(0).normal(size=(5_000, 6)).astype(np.float32)
TABLE[0] = 0  # As a padding token's row is.


@pytest.fixture(scope="module")
def embeddings(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "embeddings.npy"
    save_embeddings(TABLE, path)
    return Embeddings(path)


@given(st.lists(st.integers(0, len(TABLE) - 1), min_size=1, max_size=90), st.integers(0, 20))
def test_a_row_is_padded_within_the_models_positions_and_masked(embeddings, ids, room):
    vectors, types, mask = row_inputs((ids, [1] * len(ids)), embeddings, len(ids) + room)
    length = vectors.shape[1]
    assert length == len(ids) + room or (length % 8 == 0 and length < len(ids) + min(room, 16))
    assert types[0].tolist() == mask[0].tolist() == [1] * len(ids) + [0] * (length - len(ids))
    assert np.allclose(vectors[0, : len(ids)], TABLE[ids], atol=np.abs(TABLE).max() / 250)


def test_the_number_of_threads_can_be_set(monkeypatch):
    monkeypatch.setenv("MRC_THREADS", "11")
    assert thread_count() == 11
    monkeypatch.setenv("MRC_THREADS", "0")
    assert 1 <= thread_count() <= 8
