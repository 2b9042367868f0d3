import numpy as np
import openvino
import tiny

from mrc_core.runtime import quantize
from mrc_core.runtime.cache import EMBEDDINGS_FILE, GRAPH_FILE
from mrc_core.runtime.cpu import row_inputs
from mrc_core.runtime.embeddings import Embeddings
from mrc_core.runtime.export import export


def test_the_convolutions_for_avx2_give_the_logits_of_the_products(tmp_path):
    model = str(tiny.trained_reader(tiny.ARCHITECTURES[0]))
    assert export(model, model, None, "question-answering", str(tmp_path))[0] == []
    rows = [(list(range(first, first + 20)), [0] * 20) for first in (5, 12, 20)]
    inputs = row_inputs(rows[0], Embeddings(tmp_path / EMBEDDINGS_FILE), 64)
    logits = []
    for avx2 in False, True:
        quantize.quantize(tmp_path, rows, avx2, 64)
        core = openvino.Core()
        core.set_property({"ENABLE_MMAP": False})  # The file is written again.
        graph = core.read_model(tmp_path / GRAPH_FILE)
        assert any(node.get_type_name() == "Convolution" for node in graph.get_ops()) == avx2
        compiled = core.compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        logits.append(compiled(inputs)[0])
    assert np.abs(logits[0] - logits[1]).mean() < 0.01 * logits[0].std()
