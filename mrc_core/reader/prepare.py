"""Turning a checkpoint into the files that the ONNX back end runs.

It runs in a process of its own, so that torch and the fp32 weights never weigh on the caller.
"""

import json
import sys
from pathlib import Path

import onnx

from mrc_core.errors import MrcError, first_line
from mrc_core.law.handbook import load_handbook
from mrc_core.reader.onnx_graph import build_graph
from mrc_core.reader.prepared import GRAPH_FILE, TOKENIZER_FILE, WORDS_FILE
from mrc_core.reader.pruning import save_pruned
from mrc_core.reader.settings import WindowSettings
from mrc_core.reader.torch_backend import TorchBackend
from mrc_core.reader.windows import Windower
from mrc_core.runtime.checkpoint import Checkpoint
from mrc_core.text.tokenizer import Tokenizer
from mrc_core.text.vocabulary import Vocabulary

_SAMPLES = 10


def prepare(checkpoint: Checkpoint, folder: Path) -> None:
    model = TorchBackend.load(checkpoint).model
    vocabulary = Vocabulary(checkpoint.load_tokenizer())
    words = model.get_input_embeddings().weight.detach()
    if vocabulary.backend.get_vocab_size() > len(words):
        raise MrcError(f"The tokenizer of {checkpoint.name} has more tokens than its model.")
    tokenize = Tokenizer(vocabulary, None).tokenize
    windower = Windower(vocabulary, WindowSettings(), checkpoint)
    handbook = load_handbook()
    samples = [
        windower.slide(tokenize(f"{passage.title}은?"), tokenize(passage.text))[0]
        for passage in handbook[:: len(handbook) // _SAMPLES]
    ]
    graph = build_graph(model, samples, first_position=checkpoint.first_position)
    onnx.save(graph, folder / GRAPH_FILE)
    words.half().numpy().tofile(folder / WORDS_FILE)
    vocabulary.backend.save(str(folder / TOKENIZER_FILE), pretty=False)
    save_pruned(vocabulary.backend, folder)


def main() -> None:
    name, base, adapter, folder = json.loads(sys.argv[1])
    try:
        checkpoint = Checkpoint(name, Path(base), adapter and Path(adapter))
        prepare(checkpoint, Path(folder))
    except (MrcError, OSError) as error:
        print(json.dumps(first_line(error)))
        sys.exit(2)


if __name__ == "__main__":
    main()
