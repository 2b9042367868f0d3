"""The contrast sets as a reader's records, in each form that a passage reaches it in."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from mrc_core.consult.reading import with_lead
from mrc_core.data.records import Gold, Record
from mrc_core.documents.markup import markdown_lines
from mrc_core.law.passage import CELL_BREAK
from mrc_core.search.query import Query
from mrc_core.text.normalize import has_final_consonant
from tools.office_sets import Split, collection_index, read_rows

_HANGUL = range(ord("가"), ord("힣") + 1)
_FINALS = 28  # Syllables that differ in their last consonant alone. The first has none.
_NAME_AND_PARTICLE = re.compile(r"[가-힣]{2,6}(?=이[다며고라었]|입니다|[은는이가을를과와]\s)")


def contrast_records(split: Split, sets: str = "contrast") -> Iterator[Record]:
    """Each question on its document, on two pasted together, or on the chunk that search finds.

    Some come again on the look-alike document, which does not answer them.
    """
    random = Random(0)
    for row in read_rows(f"{sets}-{split}-*.jsonl"):
        index, documents = collection_index(row), row["documents"]
        names = [document["name"] for document in documents]
        for number, asked in enumerate(row["questions"]):
            blank = Record(f"{row['id']}-{number}", asked["question"], "", (), type=asked["kind"])
            hits = index.rank(Query.parse(blank.question))
            if not hits:
                continue
            place = asked.get("document", names.index(hits[0].passage.source))
            own = [with_lead(hit) for hit in hits if hit.passage.source == names[place]]
            others = [with_lead(hit) for hit in hits if hit.passage.source != names[place]]
            answer, form = asked.get("answer", ""), random.random()
            whole = _pasted(documents[place]["text"], random)
            gold = _gold(asked, documents[place]["text"], whole) if answer else Gold("", 0)
            if gold is None:
                continue
            holding = [text for text in own if not answer or text.count(answer) == 1]
            if form < 0.35 and holding and (not answer or whole.count(answer) == 1):
                whole, gold = holding[0], Gold(answer, holding[0].find(answer))
            elif form > 0.93 and len(documents) > 1:
                twin = _pasted(documents[place - 1]["text"], random)
                if random.random() < 0.5:
                    whole = f"{whole}\n\n{twin}"
                else:
                    whole = f"{twin}\n\n{whole}"
                    gold = Gold(answer, gold.span[0] + len(twin) + 2)
            yield replace(blank, passage=whole, answers=(gold,) if answer else ())
            if answer and others and answer not in others[0] and random.random() < 0.12:
                yield replace(blank, id=f"{blank.id}-twin", passage=others[0], type="near_miss")


def with_rare_names(records: Sequence[Record]) -> Iterator[Record]:
    """An answer before a particle, with random syllables for its last two.

    The last keeps a final consonant, or the lack of one, so that the particle still fits.
    """
    random = Random(0)
    for record in records:
        for gold in (record.answers or ())[:1]:
            start, end = gold.span
            name = _NAME_AND_PARTICLE.match(record.passage, start)
            if not name or name.end() != end or record.passage.count(gold.text) > 1:
                continue
            if not re.search(r"이름|누구|누가|명칭|뭐라", record.question):
                continue
            closed = has_final_consonant(gold.text)
            last = random.choice(_HANGUL[::_FINALS]) + closed * random.choice((1, 4, 16, 17, 21))
            text = gold.text[:-2] + chr(random.choice(_HANGUL[::_FINALS])) + chr(last)
            passage = record.passage[:start] + text + record.passage[end:]
            yield replace(record, passage=passage, answers=(Gold(text, start),))


def _pasted(markdown: str, random: Random) -> str:
    """A document as our readers write it, or as people paste it."""
    form = random.random()
    if "|" in markdown and form < 0.15:
        return markdown
    if "|" in markdown and form < 0.3:
        lines = (line for line in markdown.splitlines() if not re.fullmatch(r"[-|: ]+", line))
        return "\n".join(re.sub(r" *\| *", "\t", line).strip() for line in lines)
    read = markdown_lines(markdown)
    if "|" in markdown and form < 0.5:
        between = random.choice([", ", ", ", " / ", " | "])
        return "\n".join(
            x.text.removesuffix(".").replace(CELL_BREAK, between) if x.row else x.text for x in read
        )
    if "|" not in markdown and form < 0.06:  # Copied from a PDF.
        return "\n".join(textwrap.fill(x.text, 40, break_long_words=False) for x in read)
    return "\n".join(line.text for line in read)


def _gold(asked: dict[str, Any], written: str, shown: str) -> Gold | None:
    """The same occurrence in `shown` as was marked in `written`."""
    answer, before = asked["answer"], asked.get("before", "")
    here, there = ([m.start() for m in re.finditer(re.escape(answer), t)] for t in (written, shown))
    marked = written.find(before + answer) + len(before)
    if len(here) != len(there) or marked not in here:
        return None
    return Gold(answer, there[here.index(marked)])
