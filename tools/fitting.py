"""`python -m tools fit`: remaking what ships in `assets/`, from a checkout."""

from pathlib import Path
from typing import Annotated

import typer

from mrc_core.cli import options, training
from mrc_core.paths import resource

Fast = Annotated[bool, typer.Option("--fast", help="For the fast reader.")]

app = typer.Typer(help="Check and refit what ships in assets/.", no_args_is_help=True)


@app.command()
def casebook(
    statutes: options.Statutes = None,
    stamp: Annotated[
        bool, typer.Option("--stamp", help="Record these as the cited versions.")
    ] = False,
) -> None:
    """Find each period, amount and rate of the casebook in the articles that it cites."""
    from mrc_core.law.casebook import load_casebook
    from mrc_core.law.statute_markdown import current_articles, read_statutes
    from mrc_core.text.figures import figures
    from tools.casebook import stamp_sources
    from tools.fact_check import amendment_days, check_facts

    laws = read_statutes(*_folders(statutes))
    if stamp:
        stamp_sources(laws)
    entries = load_casebook()
    faults = list(check_facts(entries, current_articles(laws), amendment_days(*_folders(statutes))))
    checked = sum(len(figures(e.passage.text)) for e in entries if not e.passage.second_hand)
    print(*faults, f"{len(entries)} entries, {checked} figures, {len(faults)} faults.", sep="\n")
    if faults:
        raise typer.Exit(1)


@app.command()
def terms(statutes: options.Statutes = None) -> None:
    """Tune the term encoder on the hints, the training questions and the casebook's wordings."""
    from mrc_core.law.statute_markdown import read_statutes
    from tools.term_encoder import train_encoder

    passages = [p for statute in read_statutes(*_folders(statutes)) for p in statute.passages()]
    train_encoder(passages).save(resource("assets", "search", "term-vectors.safetensors"))


@app.command()
def vectors() -> None:
    """Encode the entries that are new or changed. After a new encoder, delete the file first."""
    from mrc_core.law.casebook import load_casebook
    from mrc_core.search.entry_vectors import SHIPPED, update_vectors

    update_vectors(SHIPPED, load_casebook())


@app.command()
def search(statutes: options.Statutes = None) -> None:
    """Fit the search's weights on the held-out questions, and compare its parts."""
    from mrc_core.files import write_json
    from tools.patent_questions import PatentQuestions
    from tools.search_weights import fit_search

    own = PatentQuestions(_folders(statutes))
    weights, report = fit_search([(own.statute_index, own.read("statutes-dev"))])
    write_json(resource("assets", "search", "weights.json"), weights)
    options.print_json(report)


@app.command()
def examples(
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder.")],
    statutes: options.Statutes = None,
) -> None:
    """Write the patent questions as the training files of the shipped readers' recipes."""
    from mrc_core.data.formats import write_dataset
    from tools.patent_questions import PatentQuestions

    for name, records in PatentQuestions(_folders(statutes)).training_files().items():
        write_dataset(records, output / f"{name}.json")
        print(f"{name}.json: {len(records):,} questions")


@app.command()
def contrasts(output: Annotated[Path, typer.Option("--output", "-o", help="A folder.")]) -> None:
    """Write the contrast sets as training files, beside the wikipedia.json in that folder."""
    from mrc_core.data.dataset import read_dataset
    from mrc_core.data.formats import write_dataset
    from tools.contrast_examples import contrast_records, with_rare_names
    from tools.table_examples import table_records

    written = list(contrast_records("train"))
    files = {
        "contrast": written,
        "corrections": [record for record in written if record.type == "correction"],
        "contrast-dev": list(contrast_records("dev")),
        "sparse": list(contrast_records("train", "sparse")),
        "sparse-dev": list(contrast_records("dev", "sparse")),
        "tables": list(table_records("train")),
        "rare-names": list(with_rare_names(written + read_dataset(output / "wikipedia.json"))),
    }
    for name, records in files.items():
        write_dataset(records, output / f"{name}.json")
        print(f"{name}.json: {len(records):,} questions")


@app.command()
def wikipedia(
    sets: Annotated[list[Path], typer.Argument(help="KLUE-MRC, K-QuAD and TyDi QA.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A data set to write.")],
) -> None:
    """Join our questions on Wikipedia with their passages, which the public sets have."""
    from mrc_core.analysis.scores import score_rows
    from mrc_core.data.formats import write_dataset
    from mrc_core.data.predictions import read_predictions
    from tools.wikipedia_questions import QUESTIONS, with_passages

    records = with_passages(sets)
    write_dataset(records, output)
    passages = len({record.passage for record in records})
    print(f"{output}: {len(records):,} questions on {passages:,} passages")
    blind = read_predictions(QUESTIONS.with_name("blind-answers.json"))
    if sampled := [record for record in records if record.id in blind]:
        exact, f1 = score_rows(sampled, blind)[["exact_match", "f1"]].mean()
        print(f"Blind answers to {len(sampled)} of them agree at EM {exact:.1f} and F1 {f1:.1f}.")


@app.command()
def scope(statutes: options.Statutes = None) -> None:
    """Fit the classifiers of questions on another country's law, and on no statute."""
    from mrc_core.consult.scope import WEIGHTS
    from mrc_core.files import write_json
    from tools.patent_questions import PatentQuestions
    from tools.scope import fit_scope

    write_json(WEIGHTS, fit_scope(PatentQuestions(_folders(statutes))))


@app.command()
def confidence(statutes: options.Statutes = None, fast: Fast = False) -> None:
    """Calibrate a shipped reader on the held-out questions."""
    from mrc_core import Reader
    from tools.calibration import calibrate_shipped
    from tools.patent_questions import PatentQuestions

    calibrate_shipped(PatentQuestions(_folders(statutes)), Reader.load("fast" if fast else None))


@app.command()
def rankers(
    names: Annotated[list[str] | None, typer.Argument(help="casebook, faq, law, documents")] = None,
    statutes: options.Statutes = None,
    fast: Fast = False,
) -> None:
    """Fit a consultation's ranking and confidence on the held-out questions, and report on them."""
    from tools.patent_questions import PatentQuestions
    from tools.rankers import THRESHOLDS, refit

    own = PatentQuestions(_folders(statutes))
    for name in names or THRESHOLDS:
        options.print_json({name: refit(name, own, fast=fast)})


@app.command()
def labels() -> None:
    """Count our data set, and score the blind answers to a sample of it against its labels."""
    from collections import Counter

    from mrc_core.analysis.scores import score_rows
    from mrc_core.data.dataset import read_dataset
    from mrc_core.data.predictions import read_predictions

    folder = resource("assets", "qa")
    blind = read_predictions(folder / "blind-answers.json")
    counts, sampled = {}, []
    for path in sorted([*folder.glob("*-train.json*"), *folder.glob("*-dev.json*")]):
        records = read_dataset(path, need=("answers",))
        sampled += [record for record in records if record.id in blind]
        counts[path.name] = {
            "answerable": sum(bool(record.answers) for record in records),
            "passages": len({record.title for record in records if record.answers}),
            "types": Counter(record.type for record in records if record.answers),
            "kinds": Counter(record.extra["kind"] for record in records),
        }
    agreement = score_rows(sampled, blind)[["exact_match", "f1"]].mean().round(1).to_dict()
    options.print_json({"files": counts, "blind": {"questions": len(sampled), **agreement}})


def _folders(statutes: list[Path] | None) -> list[Path]:
    from mrc_core.paths import statutes_dir

    return statutes or [statutes_dir()]


@app.command()
def matcher(recipe: training.Recipe, overrides: training.Overrides = None) -> None:
    """Train the sentence encoder or the judge. Run it again to resume."""
    from mrc_core.training.recipe import load_recipe
    from tools.matching.recipe import MatchRecipe
    from tools.matching.train import train_matcher

    options.print_json(train_matcher(load_recipe(recipe, MatchRecipe, overrides=overrides or ())))
