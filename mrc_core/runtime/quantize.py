"""Turning a converted fp32 model into int8.

It runs in a process of its own, without torch, because NNCF holds four copies of the weights.
"""

from pathlib import Path
from typing import Any

import nncf
import numpy as np
import openvino
from nncf.quantization.range_estimator import RangeEstimatorParametersSet
from numpy.typing import NDArray
from openvino import opset13 as ops

from mrc_core.runtime.cache import EMBEDDINGS_FILE, FLOAT_GRAPH_FILE, GRAPH_FILE
from mrc_core.runtime.cpu import Row, row_inputs
from mrc_core.runtime.embeddings import Embeddings

_SMOOTHING = 0.55  # How much of a channel's range SmoothQuant moves into the weights.


def quantize(folder: Path | str, rows: list[Row], avx2_alone: bool, positions: int) -> None:
    """`rows` fix the activations' ranges. With none, only the weights become int8."""
    graph = openvino.Core().read_model(Path(folder, FLOAT_GRAPH_FILE))
    if rows:
        embeddings = Embeddings(Path(folder, EMBEDDINGS_FILE))
        graph = _fix_ranges(graph, [row_inputs(row, embeddings, positions) for row in rows])
        if avx2_alone:
            _products_to_convolutions(graph)
    else:
        graph = nncf.compress_weights(graph, mode=nncf.CompressWeightsMode.INT8_SYM)
    openvino.save_model(graph, Path(folder, GRAPH_FILE), compress_to_fp16=False)


def _fix_ranges(graph: openvino.Model, samples: list[list[NDArray[Any]]]) -> openvino.Model:
    options = nncf.AdvancedQuantizationParameters(
        smooth_quant_alphas=nncf.AdvancedSmoothQuantParameters(matmul=_SMOOTHING),
        activations_range_estimator_params=RangeEstimatorParametersSet.MINMAX,
        disable_bias_correction=True,
        # Without VNNI a product can saturate, but rarely: 7-bit weights lose more than that does.
        overflow_fix=nncf.OverflowFix.DISABLE,
    )
    return nncf.quantize(
        graph,
        nncf.Dataset(samples),
        subset_size=len(samples),
        model_type=nncf.ModelType.TRANSFORMER,
        # The head and the attention are no faster in int8.
        ignored_scope=nncf.Scope(patterns=[".*qa_outputs.*"], types=["ScaledDotProductAttention"]),
        advanced_parameters=options,
    )


def _products_to_convolutions(graph: openvino.Model) -> None:
    """Without VNNI, OpenVINO runs an int8 product twice as fast in the form of a convolution."""
    for node in graph.get_ordered_ops():
        if node.get_type_name() != "MatMul":
            continue
        tokens, weights = node.input_values()  # (1, tokens, inputs) and (outputs, inputs)
        if tokens.get_node().get_type_name() == "FakeQuantize":
            image = ops.transpose(ops.unsqueeze(tokens, np.array([1])), np.array([0, 3, 1, 2]))
            image = ops.convolution(image, _kernel(weights), [1, 1], [0, 0], [0, 0], [1, 1])
            result = ops.squeeze(ops.transpose(image, np.array([0, 2, 3, 1])), np.array([1]))
            node.output(0).replace(result.output(0))


def _kernel(weights: openvino.Output) -> openvino.Node:
    """The same int8 weights and scales, for a window of 1 by 1."""
    converted, scales = (value.get_node() for value in weights.get_node().input_values())
    integers = converted.input_value(0).get_node().get_data()[..., None, None]
    return ops.multiply(ops.convert(integers, "f32"), scales.get_data()[..., None, None])
