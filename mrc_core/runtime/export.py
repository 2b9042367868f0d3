"""Turning a checkpoint into an fp32 OpenVINO model, its embedding table and its tokenizer.

It runs in a process of its own, so that torch and the fp32 weights never weigh on the caller.
"""

from pathlib import Path
from typing import Any

import openvino
import tokenizers
import torch
import transformers

from mrc_core.data.dataset import read_dataset
from mrc_core.runtime.cache import (
    EMBEDDINGS_FILE,
    FLOAT_GRAPH_FILE,
    TOKENIZER_FILE,
    Task,
    calibration_file,
)
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.runtime.cpu import Row
from mrc_core.runtime.embeddings import save_embeddings
from mrc_core.runtime.torch_models import load_trained

_AUTO_CLASSES = {
    "question-answering": transformers.AutoModelForQuestionAnswering,
    "embedding": transformers.AutoModel,
    "classification": transformers.AutoModelForSequenceClassification,
}
_SAMPLES = 10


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


def export(
    name: str, base: str, adapter: str | None, task: Task, folder: str
) -> tuple[list[Row], bool]:
    """Takes a worker's JSON values. Returns the rows to quantise with, and if VNNI is lacking."""
    checkpoint = Checkpoint(name, Path(base), Path(adapter) if adapter else None)
    graph = _convert(checkpoint, task, Path(folder))
    openvino.save_model(graph, Path(folder, FLOAT_GRAPH_FILE), compress_to_fp16=False)
    del graph
    tokenizer = checkpoint.load_vocabulary().backend
    # Special tokens are never matched in text, so their rules of matching must not make two
    # copies of one vocabulary differ.
    special = [t.content for t in tokenizer.get_added_tokens_decoder().values() if t.special]
    tokenizer.add_special_tokens(special)
    tokenizer.save(str(Path(folder, TOKENIZER_FILE)), pretty=False)
    questions = calibration_file(checkpoint, task)
    return _calibration_rows(questions, tokenizer) if questions else [], _has_avx2_alone()


def _has_avx2_alone() -> bool:
    has = torch.cpu.get_capabilities()
    return bool(has.get("avx2")) and not (has.get("avx_vnni") or has.get("avx512_vnni"))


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


def _calibration_rows(questions: Path, tokenizer: tokenizers.Tokenizer) -> list[Row]:
    """Every third question stands beside another's passage, which does not answer it."""
    records = read_dataset(questions)
    chosen = records[:: len(records) // _SAMPLES][:_SAMPLES]
    pairs = [
        tokenizer.encode(record.question, chosen[i if i % 3 else i - 1].passage)
        for i, record in enumerate(chosen)
    ]
    return [(pair.ids, pair.type_ids) for pair in pairs]
