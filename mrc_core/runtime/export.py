"""Turning a checkpoint into an int8 OpenVINO model, its embedding table and its tokenizer.

It runs in a process of its own, so that torch and the fp32 weights never weigh on the caller.
"""

import json
import sys
from pathlib import Path
from typing import Any

import nncf
import openvino
import torch
import transformers

from mrc_core.errors import MrcError, first_line
from mrc_core.runtime.cache import EMBEDDINGS_FILE, GRAPH_FILE, TOKENIZER_FILE, Task
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.runtime.embeddings import save_embeddings
from mrc_core.runtime.torch_models import load_trained

_AUTO_CLASSES = {
    "question-answering": transformers.AutoModelForQuestionAnswering,
    "embedding": transformers.AutoModel,
    "classification": transformers.AutoModelForSequenceClassification,
}


class _OneRow(torch.nn.Module):
    """The model for one unpadded row, with the embedding table left outside."""

    def __init__(self, model: Any, task: Task) -> None:
        super().__init__()
        self.model = model
        self.task = task

    def forward(self, embeddings: torch.Tensor, type_ids: torch.Tensor) -> torch.Tensor:
        output = self.model(inputs_embeds=embeddings, token_type_ids=type_ids)
        if self.task == "question-answering":
            return torch.stack([output.start_logits, output.end_logits], -1)  # (1, tokens, 2)
        if self.task == "embedding":
            return output.last_hidden_state.mean(1)  # (1, width)
        return output.logits[:, 0]  # (1,)


def export(checkpoint: Checkpoint, task: Task, folder: Path) -> None:
    model = load_trained(_AUTO_CLASSES[task], checkpoint)
    checkpoint.load_vocabulary().backend.save(str(folder / TOKENIZER_FILE), pretty=False)
    table = model.get_input_embeddings().weight.detach().numpy()
    save_embeddings(table, folder / EMBEDDINGS_FILE)
    example = torch.zeros(1, 8, table.shape[1]), torch.zeros(1, 8, dtype=torch.int64)
    with torch.no_grad():
        traced = torch.jit.trace(_OneRow(model, task).eval(), example, check_trace=False)
    graph = openvino.convert_model(
        traced, example_input=example, input=[[1, -1, table.shape[1]], [1, -1]]
    )
    graph = nncf.compress_weights(graph, mode=nncf.CompressWeightsMode.INT8_SYM)
    openvino.save_model(graph, folder / GRAPH_FILE, compress_to_fp16=False)


def main() -> None:
    name, base, adapter, task, folder = json.loads(sys.argv[1])
    try:
        export(Checkpoint(name, Path(base), adapter and Path(adapter)), task, Path(folder))
    except (MrcError, OSError) as error:
        print(json.dumps(first_line(error)))
        sys.exit(2)


if __name__ == "__main__":
    main()
