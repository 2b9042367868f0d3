"""Labels to and from data set files."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from mrc_core.data.dataset import inspect_dataset
from mrc_core.data.formats import dataset_bytes, read_rows, to_squad
from mrc_core.data.records import Problem, Record
from mrc_core.files import parse_json, read_text
from mrc_core.ui.labels import Labels, Sheet, is_unmarked, new_id


@dataclass(frozen=True, slots=True)
class Imported:
    """A record's ID is empty where its row has none."""

    records: list[Record]
    broken: list[Problem] = field(default_factory=list)  # One for each row that is left out.
    bare: list[Sheet] = field(default_factory=list)  # Passages with no question.


@dataclass(slots=True)
class Outcome:
    """Of an import, in questions. `unmarked` are among those added and changed."""

    added: int = 0
    changed: int = 0
    same: int = 0
    unmarked: int = 0


def export(labels: Labels, name: str) -> bytes:
    """Of the forms, only SQuAD's has a place for a passage with no question."""
    if not name.endswith(".json"):
        return dataset_bytes(labels.records(), name)
    squad = to_squad(labels.records())
    squad["data"] += [
        {"title": s.title, "paragraphs": [{"context": s.text, "category": s.category, "qas": []}]}
        for s in labels.sheets
        if not s.questions
    ]
    return json.dumps(squad, ensure_ascii=False, indent=1).encode(errors="backslashreplace")


def read_import(path: Path) -> Imported:
    """An answer without a sure place in its passage is no reason to leave its row out."""
    rows, bare = read_rows(path), _bare_passages(path)
    records, problems = inspect_dataset(path) if rows or not bare else ([], [])
    broken = {(p.id, p.subject == "row"): p for p in problems if p.subject != "offsets"}
    given = {str(row.get("id")).strip() for row in rows if isinstance(row, dict)}
    kept = [
        record if record.id in given else replace(record, id="")
        for record in records
        if (record.id, False) not in broken and record.passage
    ]
    return Imported(kept, list(broken.values()), bare)


def merge(labels: Labels, imported: Imported) -> Outcome:
    """A row corrects the question with its ID, if they share the passage or the wording.

    Otherwise the ID is taken for a coincidence, as `1` in two people's files is.
    """
    outcome, left = Outcome(), []
    known = {record.id: (record, sheet) for sheet in labels.sheets for record in sheet.records()}
    corrections = {
        row.id
        for row in imported.records
        if (found := known.get(row.id))
        and (found[0].passage == row.passage or found[0].question == row.question)
    }
    by_words = {(r.passage, r.question): r.id for r, _ in known.values() if r.id not in corrections}
    for row in imported.records:
        free = row.id if row.id and row.id not in known else new_id("q")
        key = row.id if row.id in corrections else by_words.pop((row.passage, row.question), free)
        record, (old, home) = replace(row, id=key), known.get(key, (None, None))
        unplaced = is_unmarked(record) and old and old.passage == record.passage
        if old and unplaced and _texts(record) in (None, _texts(old)):
            record = replace(record, answers=old.answers)  # It has been marked here since.
        if record == old:
            outcome.same += 1
            continue
        sheet = labels.add_passage(record.passage, record.title, record.category)
        if old and home:
            outcome.changed += 1
            if home is not sheet:
                labels.delete(home.id, old.id)
                left.append(home)
        else:
            outcome.added += 1
        outcome.unmarked += is_unmarked(record)
        sheet.put(record)
        if len({(q.title, q.category) for q in sheet.questions}) == 1:
            sheet.title, sheet.category = record.title, record.category
    # A passage that all its questions have left was corrected in the file.
    labels.sheets = [sheet for sheet in labels.sheets if sheet.questions or sheet not in left]
    for sheet in imported.bare:
        labels.add_passage(sheet.text, sheet.title, sheet.category)
    return outcome


def _texts(record: Record) -> list[str] | None:
    return None if record.answers is None else [gold.text for gold in record.answers]


def _bare_passages(path: Path) -> list[Sheet]:
    """As `export` writes them."""
    text = read_text(path) if path.suffix.lower() == ".json" else ""
    found = []
    match parse_json(text, str(path)) if '"qas": []' in text else None:
        case {"data": list(articles)}:
            for article in articles:
                match article:
                    case {"paragraphs": [{"context": str(passage), "qas": [], **rest}]}:
                        title, category = str(article.get("title", "")), rest.get("category", "")
                        found.append(Sheet(text=passage, title=title, category=str(category)))
    return found
