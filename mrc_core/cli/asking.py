"""`mrc ask`, `mrc search` and `mrc predict`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mrc_core.cli import options
from mrc_core.errors import MrcError
from mrc_core.limits import check_passage, check_question

if TYPE_CHECKING:
    from mrc_core.reader.reader import Reader

Question = Annotated[str, typer.Argument(metavar="QUESTION", help="In everyday Korean.")]


def ask(
    question: Question,
    context: Annotated[str | None, typer.Option(help="The passage to read.")] = None,
    context_file: Annotated[Path | None, typer.Option(help="A document to read.")] = None,
    index: options.IndexFolder = None,
    model: options.Model = None,
    top_k: Annotated[int, typer.Option(min=1, max=100, help="The most answers to give.")] = 1,
    always_answer: options.AlwaysAnswer = False,
    terms: options.Terms = None,
    backend: options.Backend = "auto",
    as_json: options.AsJson = False,
) -> None:
    """Answer from a passage, a document or an index; by default from the built-in casebook."""
    from mrc_core.cli.display import show_consultation
    from mrc_core.consult.consultant import Consultant
    from mrc_core.consult.consultation import Consultation
    from mrc_core.consult.documents import ask_document
    from mrc_core.search.index import Index

    check_question(question)
    if sum(source is not None for source in (context, context_file, index)) > 1:
        raise MrcError("Give only one of --context, --context-file and --index.")
    if context is not None:
        check_passage(context)
        answers = _reader(model, backend, terms).ask(
            question, context, top_k=top_k, always_answer=always_answer
        )
        result = Consultation(question, answers)
    elif context_file:
        from mrc_core.documents.reading import read_document

        passages = read_document(context_file)
        reader = _reader(model, backend, terms)
        result = ask_document(reader, question, passages, top_k=top_k, always_answer=always_answer)
    else:
        consultant = Consultant(Index.load(index), _reader(model, backend, terms))
        result = consultant.consult(question, top_k=top_k, always_answer=always_answer)
    if as_json:
        options.print_json(result.to_json())
    else:
        show_consultation(result)


def search(
    question: Question,
    index: options.IndexFolder = None,
    top_k: Annotated[int, typer.Option(min=1, help="The most passages to give.")] = 5,
    as_json: options.AsJson = False,
) -> None:
    """Find the passages for a question, without reading them."""
    from mrc_core.cli.display import show_hits
    from mrc_core.search.index import Index

    check_question(question)
    hits = Index.load(index).search(question, top_k=top_k)
    if as_json:
        passages = [hit.passage.to_json() | {"score": hit.score} for hit in hits]
        options.print_json({"question": question, "passages": passages})
    elif hits:
        show_hits(hits)
    else:
        print("맞는 자료가 없습니다. (not found)")


def predict(
    data: options.Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="Where {id: answer} goes.")],
    model: options.Model = None,
    index: options.IndexFolder = None,
    always_answer: options.AlwaysAnswer = False,
    details: Annotated[
        Path | None, typer.Option(help="Also write whole answers, one a line.")
    ] = None,
    statutes: options.Statutes = None,
    terms: options.Terms = None,
    backend: options.Backend = "auto",
) -> None:
    """Answer every question of a data set, from its passage or from an index.

    The exit status is 3 if some rows could not be used. Run it again to resume.
    """
    from mrc_core.consult.predict import answerable_records, predict_into
    from mrc_core.data.journal import Journal
    from mrc_core.files import write_json, write_text
    from mrc_core.progress import note
    from mrc_core.search.index import Index

    options.check_outputs([output, details], data)
    records, problems = answerable_records(data, statutes=statutes or (), passages=not index)
    for problem in problems:
        note(f"mrc: skipped row {problem}")
    searched = Index.load(index) if index else None
    reader, journal = _reader(model, backend, terms), Journal(output)
    rows = predict_into(
        journal, reader, records, index=searched, always_answer=always_answer, backend=backend
    )
    if details:
        write_text(details, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
    best = {row["id"]: (row["answers"] or [{}])[0] for row in rows}
    write_json(output, {key: answer.get("span", "") for key, answer in best.items()})
    journal.remove()
    if problems:
        raise typer.Exit(3)


def _reader(model: str | None, backend: str, terms: Path | None) -> "Reader":
    from mrc_core.reader.reader import Reader
    from mrc_core.text.mecab import Mecab

    return Reader.load(model, backend=backend, analyzer=Mecab.from_file(terms) if terms else None)
