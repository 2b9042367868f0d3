"""`mrc corpus` and `mrc vocabulary`."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from pydantic import BaseModel, ValidationError

from mrc_core.cli import options
from mrc_core.errors import MrcError

vocabulary = typer.Typer(help="Train and compare WordPiece vocabularies.", no_args_is_help=True)

S = TypeVar("S", bound=BaseModel)
Output = Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")]


def _option(help: str, default: str) -> Any:
    return typer.Option(help=help, show_default=default)


def corpus(
    output: Output,
    paths: Annotated[list[Path] | None, typer.Argument(metavar="PATH...")] = None,
    recipe: Annotated[
        Path | None, typer.Option(help="Take everything from this recipe's [corpus] table.")
    ] = None,
    profile: Annotated[str | None, _option("paper, kcbert or none.", "paper")] = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="documents, lines, paragraphs, jsonl, csv, tsv or questions.",
            show_default="by extension",
        ),
    ] = None,
    text_field: Annotated[str | None, _option("The text's key or column.", "text")] = None,
    date_field: Annotated[str | None, _option("The date's key or column.", "date")] = None,
    encoding: Annotated[str | None, typer.Option(hidden=True)] = None,
    hold_out: Annotated[float | None, _option("The share of documents to draw.", "0.05")] = None,
    seed: Annotated[int | None, _option("Decides which are drawn.", "0")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Clean, split and de-duplicate text for pre-training, and hold some of it out."""
    from mrc_core.training.corpus.build import build_corpus
    from mrc_core.training.corpus.settings import CorpusSettings, CorpusTable
    from mrc_core.training.recipe import load_recipe

    each = _given(format=form, text_field=text_field, date_field=date_field, encoding=encoding)
    whole = _given(profile=profile, hold_out=hold_out, seed=seed)
    if recipe and (paths or each or whole):
        raise MrcError("--recipe gives all the settings; leave out the paths and other options.")
    if recipe:
        settings = load_recipe(recipe, CorpusTable).corpus
    elif paths:
        settings = _checked(CorpusSettings, sources=[{"path": p, **each} for p in paths], **whole)
    else:
        raise MrcError("Name the files or folders to read, or a --recipe.")
    counts = build_corpus(settings, output).counts
    if as_json:
        options.print_json(counts)
        return
    for name, count in counts.items():
        print(f"{name:<22}{count:>15,}")


@vocabulary.command()
def train(
    folder: Annotated[Path, typer.Argument(metavar="CORPUS", help="A folder from `mrc corpus`.")],
    output: Output,
    size: int = 30_000,
    analyzer: Annotated[str, typer.Option(help="Train on its morphemes, such as mecab.")] = "none",
    sample: Annotated[float, typer.Option(help="This share of each date's documents.")] = 1.0,
) -> None:
    """Train a cased WordPiece vocabulary on a corpus's training part."""
    from mrc_core.training.corpus.settings import VocabularySettings
    from mrc_core.training.corpus.store import Corpus
    from mrc_core.training.corpus.vocabulary import train_vocabulary

    settings = _checked(VocabularySettings, size=size, analyzer=analyzer, sample=sample)
    if output.is_file() or (output / "config.json").exists():
        raise MrcError(f"{output} is a file or holds a model; choose a new output.")
    train_vocabulary(Corpus.load(folder), settings, output)
    print(f"Wrote the vocabulary to {output}.")


@vocabulary.command()
def report(
    names: Annotated[
        list[str],
        typer.Argument(metavar="VOCABULARY...", help="Folders, vocab.txt files or hub names."),
    ],
    folder: Annotated[
        Path | None, typer.Option("--corpus", help="Measure on this corpus's held-out text.")
    ] = None,
    data: Annotated[
        list[Path] | None, typer.Option(help="Measure on a question set. Repeat for more.")
    ] = None,
    baseline: Annotated[bool, typer.Option(help="Add multilingual BERT's vocabulary.")] = True,
    statutes: options.Statutes = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare vocabularies by unknown tokens, tokens per word and token errors."""
    from mrc_core.analysis.vocabulary_report import on_questions, on_texts
    from mrc_core.data.dataset import read_dataset
    from mrc_core.runtime.checkpoint import PAPER_VOCABULARY, load_vocabulary
    from mrc_core.training.corpus.store import Corpus

    if not (folder or data):
        raise MrcError("Name a text to measure on: --corpus, --data or both.")
    sets = {str(path): read_dataset(path, statutes=statutes or ()) for path in data or ()}
    held_out = list(Corpus.load(folder).documents("held_out")) if folder else []
    if folder and not held_out:
        raise MrcError(f"The corpus in {folder} has no held-out text; raise its --hold-out.")
    loaded = {}
    for name in names + [PAPER_VOCABULARY] * baseline:
        file = Path(name, "tokenizer.json")  # A folder from `train` is not a whole model.
        loaded[name] = load_vocabulary(file if file.is_file() else name)
    tables = {}
    if folder:
        tables[str(folder)] = on_texts(loaded, [" ".join(d.sentences) for d in held_out])
    tables |= {name: on_questions(loaded, records) for name, records in sets.items()}
    if as_json:
        options.print_json({name: table.to_dict("index") for name, table in tables.items()})
    else:
        print("\n\n".join(f"{name}\n{table.to_string()}" for name, table in tables.items()))


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _checked(kind: type[S], **values: Any) -> S:
    from mrc_core.schema import describe

    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise MrcError(describe(error)) from error
