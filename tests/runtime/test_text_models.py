import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tiny
import torch
import transformers

from mrc_core import MrcError
from mrc_core.paths import resource
from mrc_core.runtime.checkpoint import find_checkpoint
from mrc_core.runtime.text_models import load_text_model

pytestmark = pytest.mark.usefixtures("exported")

_RANDOM = random.Random(0)
ROWS = [[0, *_RANDOM.choices(range(5, 90), k=length), 2] for length in (0, 1, 7, 7, 30, 126)]


def test_text_models_agree_with_torch_in_any_batch_and_share_a_tokenizer(tmp_path):
    folder = tiny.make_base(tmp_path / "m", "xlm-roberta", head="SequenceClassification")
    exact = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    with torch.no_grad():
        logits = [exact(torch.tensor([row])).logits[0, 0] for row in ROWS]
        vectors = [exact.base_model(torch.tensor([row]))[0][0].mean(0) for row in ROWS]
    encoder = load_text_model(find_checkpoint(folder), "embedding")
    judge = load_text_model(find_checkpoint(folder), "classification")
    assert encoder.tokenizer is judge.tokenizer
    for model, expected in (encoder, torch.stack(vectors)), (judge, torch.stack(logits)):
        found = model(ROWS)
        assert (found.dtype, found.shape) == (np.float32, expected.shape)
        assert np.abs(found - expected.numpy()).mean() < 0.08 * expected.abs().mean()
        with ThreadPoolExecutor(4) as pool:
            alone = np.concatenate(list(pool.map(model, [[row] for row in ROWS])))
        assert np.array_equal(alone, found)
        assert model([]).shape == (0, *expected.shape[1:])


def test_a_classifier_with_no_trained_head_is_refused(tmp_path):
    with pytest.raises(MrcError, match="lacks some of its weights"):
        load_text_model(find_checkpoint(tiny.make_base(tmp_path / "m")), "classification")


FIRST_ROWS = """
import faulthandler, sys, threading, time
from mrc_core.runtime.checkpoint import find_checkpoint
from mrc_core.runtime.text_models import load_text_model
threading.setprofile(lambda *_: time.sleep(1e-4))  # At every call, another thread may run.
model = load_text_model(find_checkpoint(sys.argv[1]), "embedding")
faulthandler.dump_traceback_later(30, exit=True)
print(len(model([[0, 5, 2]] * 8)))
"""


def test_a_process_whose_first_rows_run_at_once_does_not_deadlock(tmp_path):
    folder = tiny.make_base(tmp_path / "m")
    load_text_model(find_checkpoint(folder), "embedding")  # Exports it.
    done = subprocess.run(
        [sys.executable, "-c", FIRST_ROWS, folder],
        capture_output=True,
        text=True,
        env=os.environ | {"MRC_THREADS": "4", "PYTHONPATH": str(resource())},
        check=False,
    )
    assert done.stdout == "8\n", done.stderr
