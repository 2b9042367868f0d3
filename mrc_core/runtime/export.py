"""Turning a checkpoint into an int8 OpenVINO model, its embedding table and its tokenizer.

It runs in a process of its own, so that torch and the fp32 weights never weigh on the caller.
"""

import gc
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nncf
import openvino
import tokenizers
import torch
import transformers
from nncf.quantization.range_estimator import RangeEstimatorParametersSet
from numpy.typing import NDArray

from mrc_core.data.dataset import read_dataset
from mrc_core.runtime.cache import (
    EMBEDDINGS_FILE,
    GRAPH_FILE,
    TOKENIZER_FILE,
    Task,
    calibration_file,
)
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.runtime.cpu import row_inputs
from mrc_core.runtime.embeddings import Embeddings, save_embeddings
from mrc_core.runtime.torch_models import load_trained

_AUTO_CLASSES = {
    "question-answering": transformers.AutoModelForQuestionAnswering,
    "embedding": transformers.AutoModel,
    "classification": transformers.AutoModelForSequenceClassification,
}
_SAMPLES = 10
_SMOOTHING = 0.55  # How much of a channel's range SmoothQuant moves into the weights.
_LAYERS_AT_ONCE = 12  # NNCF holds four copies of the weights that it quantises.


class _OneRow(torch.nn.Module):
    """The model for one row, as `cpu.row_inputs` gives it: the embedding table stays outside."""

    def __init__(self, model: Any, task: Task) -> None:
        super().__init__()
        self.model = model
        self.task = task

    def forward(
        self, embeddings: torch.Tensor, type_ids: torch.Tensor, mask: torch.Tensor
    ) -> torch.Tensor:
        additive = (mask[:, None, None] - 1) * 1e4  # (1, 1, 1, tokens)
        output = self.model(
            inputs_embeds=embeddings, token_type_ids=type_ids, attention_mask=additive
        )
        if self.task == "question-answering":
            return torch.stack([output.start_logits, output.end_logits], -1)  # (1, tokens, 2)
        if self.task == "embedding":
            return (output.last_hidden_state * mask[..., None]).sum(1) / mask.sum()  # (1, width)
        return output.logits[:, 0]  # (1,)


def export(checkpoint: Checkpoint, task: Task, folder: Path) -> None:
    with TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch:
        # Read back, the weights are memory-mapped, and torch's are freed before NNCF copies them.
        fp32 = Path(scratch, GRAPH_FILE)
        openvino.save_model(_convert(checkpoint, task, folder), fp32, compress_to_fp16=False)
        gc.collect()
        checkpoint.load_vocabulary().backend.save(str(folder / TOKENIZER_FILE), pretty=False)
        graph = openvino.Core().read_model(fp32)
        if path := calibration_file(checkpoint, task):
            samples = _calibration_samples(path, folder, checkpoint.positions)
            layers = range(checkpoint.config["num_hidden_layers"])
            for first in layers[::_LAYERS_AT_ONCE]:
                others = [*layers[:first], *layers[first + _LAYERS_AT_ONCE :]]
                graph = _quantize(graph, samples, others)
        else:
            graph = nncf.compress_weights(graph, mode=nncf.CompressWeightsMode.INT8_SYM)
        openvino.save_model(graph, folder / GRAPH_FILE, compress_to_fp16=False)
        del graph  # Windows does not delete a file that is mapped.


def _convert(checkpoint: Checkpoint, task: Task, folder: Path) -> openvino.Model:
    model = load_trained(_AUTO_CLASSES[task], checkpoint)
    table = model.get_input_embeddings().weight.detach().numpy()
    save_embeddings(table, folder / EMBEDDINGS_FILE)
    width = table.shape[1]
    del table
    model.set_input_embeddings(torch.nn.Embedding(1, width))  # It is half of XLM-R's memory.
    example = torch.zeros(1, 8, width), torch.zeros(1, 8, dtype=torch.int64), torch.ones(1, 8)
    with torch.no_grad():
        traced = torch.jit.trace(_OneRow(model, task).eval(), example, check_trace=False)
    shapes = [[1, -1, width], [1, -1], [1, -1]]
    return openvino.convert_model(traced, example_input=example, input=shapes)


def _calibration_samples(path: Path, folder: Path, positions: int) -> list[list[NDArray[Any]]]:
    """Every third question stands beside another's passage, which does not answer it."""
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    embeddings = Embeddings(folder / EMBEDDINGS_FILE)
    records = read_dataset(path)
    chosen = records[:: len(records) // _SAMPLES][:_SAMPLES]
    pairs = [
        tokenizer.encode(record.question, chosen[i if i % 3 else i - 1].passage)
        for i, record in enumerate(chosen)
    ]
    return [row_inputs((pair.ids, pair.type_ids), embeddings, positions) for pair in pairs]


def _quantize(
    graph: openvino.Model, samples: list[list[NDArray[Any]]], skipped_layers: list[int]
) -> openvino.Model:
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
        ignored_scope=nncf.IgnoredScope(
            patterns=[".*qa_outputs.*", *(rf".*layer\.{layer}\b.*" for layer in skipped_layers)],
            types=["ScaledDotProductAttention"],
        ),
        advanced_parameters=options,
    )


def export_job(name: str, base: str, adapter: str | None, task: Task, folder: str) -> None:
    """`export`, with the JSON values that a worker is given."""
    export(Checkpoint(name, Path(base), Path(adapter) if adapter else None), task, Path(folder))
