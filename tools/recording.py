"""`python -m tools record`: the results that fill the app's pages."""

import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from mrc_core.cli import options
from mrc_core.errors import MrcError
from mrc_core.progress import track

app = typer.Typer(help="Record the results that the app shows.", no_args_is_help=True)

Name = Annotated[str, typer.Option(help="What the app calls the reader.")]
Folder = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="The folder to write to.", show_default="assets/results"),
]


@app.command()
def token_errors(
    data: options.Data,
    names: options.Analyzers = None,
    khaiii_recording: options.KhaiiiRecording = None,
    output: Folder = None,
) -> None:
    """Token errors of a data set, on multilingual BERT's vocabulary."""
    from mrc_core.analysis import recorded
    from mrc_core.analysis.token_errors import count_token_errors
    from mrc_core.analysis.token_report import make_report
    from mrc_core.data.dataset import read_dataset
    from mrc_core.runtime.checkpoint import PAPER_VOCABULARY, load_vocabulary
    from tools import result_files

    records, vocabulary = read_dataset(data), load_vocabulary(PAPER_VOCABULARY)
    errors = {}
    for name, analyzer in options.load_analyzers(names, khaiii_recording).items():
        progress = partial(track, description=name)
        errors[name] = count_token_errors(records, analyzer, vocabulary, progress=progress)
    report = make_report(records, errors)
    if khaiii_recording:  # A replay has no speed of its own.
        replayed = report.totals["analyzer"].str.contains("khaiii")
        report.totals["characters_per_second"] = report.totals["characters_per_second"].mask(
            replayed
        )
    result = recorded.Recorded(_command(), data.stem, PAPER_VOCABULARY, report)
    print(result_files.record_token_errors(output or recorded.results_dir(), result, records))


@app.command()
def scores(
    data: options.Data,
    predictions: Annotated[
        Path, typer.Argument(metavar="PREDICTIONS", help="JSON of {id: answer}.")
    ],
    name: Name = "shipped",
    output: Folder = None,
) -> None:
    """The totals of `mrc score`, with no question or answer among them."""
    from mrc_core.analysis import recorded
    from mrc_core.analysis.predictions import read_predictions_file
    from mrc_core.data.dataset import read_dataset
    from tools import result_files

    result_files.check_name(name)
    records = read_dataset(data, need=("answers",))
    result = recorded.Recorded(_command(), data.stem, name, read_predictions_file(predictions))
    print(result_files.record_scores(output or recorded.results_dir(), result, records))


@app.command()
def predictions(model: options.Model = None, name: Name = "shipped", output: Folder = None) -> None:
    """A reader's answers to the held-out handbook questions, with their confidences."""
    from mrc_core.analysis import recorded
    from mrc_core.analysis.predictions import predict_all
    from mrc_core.reader.reader import Reader
    from tools import result_files

    result_files.check_name(name)
    if model and name == recorded.SHIPPED:
        raise MrcError("Give --name with --model: the name 'shipped' is the default reader's.")
    progress = partial(track, description="Answering")
    predicted = predict_all(Reader.load(model), recorded.held_out(), progress=progress)
    result = recorded.Recorded(_command(), recorded.HELD_OUT, name, predicted)
    print(result_files.record_predictions(output or recorded.results_dir(), result))


@app.command()
def tasks(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="From `mrc benchmark`.")],
    name: Annotated[str, typer.Option(help="For the file's name.")],
    output: Folder = None,
) -> None:
    """A benchmark's scores, with no text of any task."""
    from mrc_core.analysis import recorded
    from tools import result_files

    print(result_files.record_tasks(output or recorded.results_dir(), folder, name))


def _command() -> str:
    return shlex.join(["python", "-m", "tools", *sys.argv[1:]])
