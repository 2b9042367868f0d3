"""One contender in a process of its own: `python contenders.py NAME MODEL`.

For ours, MODEL is `default` or `fast`, and for the others a folder.

It reads a JSON list of `[question, passage]` from each line, and answers with a line of JSON.
The peers' environments run this file too, so it imports a library only for its own contender.
"""

import json
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

Pairs = Sequence[tuple[str, str]]
Answerer = Callable[[Pairs], list[str]]

LENGTH, OVERLAP, LONGEST_ANSWER = 384, 96, 64  # The shipped readers' windows.


def ours(model: str) -> Answerer:
    from mrc_core import Reader

    reader = Reader.load(None if model == "default" else model, backend="openvino")
    return lambda pairs: [found[0].span for found in reader.ask_many(pairs, always_answer=True)]


def haystack(model: str) -> Answerer:
    from haystack import Document
    from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

    reader = TransformersExtractiveReader(
        model, top_k=1, max_seq_length=LENGTH, stride=OVERLAP, no_answer=False
    )
    reader.warm_up()
    return lambda pairs: [
        reader.run(question, [Document(content=passage)])["answers"][0].data
        for question, passage in pairs
    ]


def pipeline(model: str) -> Answerer:
    import transformers

    reader = transformers.pipeline("question-answering", model, device="cpu")
    # Aligning to words would glue every particle back on, so the pipeline is better off without.
    options = {
        "max_seq_len": LENGTH,
        "doc_stride": OVERLAP,
        "max_answer_len": LONGEST_ANSWER,
        "align_to_words": False,
    }
    return lambda pairs: [
        reader(question=q, context=passage, **options)["answer"] for q, passage in pairs
    ]


def bare_loop(model: str) -> Answerer:
    """The forward passes alone, over the model's own unpadded windows. It decodes nothing."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModelForQuestionAnswering.from_pretrained(model).eval()

    def answer(pairs: Pairs) -> list[str]:
        for question, passage in pairs:
            windows = tokenizer(
                question,
                passage,
                truncation="only_second",
                max_length=LENGTH,
                stride=OVERLAP,
                return_overflowing_tokens=True,
            )
            for ids in windows["input_ids"]:
                with torch.inference_mode():
                    network(torch.tensor([ids]))
        return [""] * len(pairs)

    return answer


def peak_megabytes() -> float:
    """Linux's own count for this process; `ru_maxrss` would start from the parent's."""
    line = next(s for s in Path("/proc/self/status").read_text().splitlines() if "VmHWM" in s)
    return int(line.split()[1]) / 1024


def main() -> None:
    name, model = sys.argv[1:]
    replies, sys.stdout = sys.stdout, sys.stderr
    answer = {"ours": ours, "haystack": haystack, "pipeline": pipeline, "bare": bare_loop}[name](
        model
    )
    for line in sys.stdin:
        began = time.perf_counter()
        answers = answer([tuple(pair) for pair in json.loads(line)])
        reply = {
            "answers": answers,
            "seconds": time.perf_counter() - began,
            "megabytes": peak_megabytes(),
        }
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
