"""An entry, a span or a whole article as an answer, with its headline, citation and notices."""

from collections.abc import Sequence
from dataclasses import replace

from mrc_core.consult.matching import has_figure
from mrc_core.consult.post import Part
from mrc_core.consult.ranking import Ranked
from mrc_core.consult.reading import Finding, applying, reader_question
from mrc_core.law.casebook import Entry
from mrc_core.law.passage import Passage, today
from mrc_core.law.rights import Right, right_of_law
from mrc_core.law.statutes import annex_names
from mrc_core.reader.answer import Answer, make_answer
from mrc_core.reader.confidence import sigmoid
from mrc_core.reader.reader import Reader
from mrc_core.reader.rivals import RUNNERS_UP, SURE
from mrc_core.search.index import Index
from mrc_core.text.answer_type import AnswerType
from mrc_core.text.sentences import sentence_around

_SURE = 0.8  # From this confidence on, an entry's figure may stand as the headline.
_MARKED = 0.5  # From this confidence of the reader's on, its span is marked.


def entry_answer(
    index: Index, reader: Reader, part: Part, entry: Entry, confidence: float
) -> Answer:
    """The headline is the entry's figure only where the question, judge and reader all agree."""
    query, passage = part.query, _cited_for(entry.passage, part.query.rights)
    text, asked = passage.text, query.answer_type
    read = next(iter(reader.ask(reader_question(part), entry.own_text, always_answer=True)), None)
    marked = read.marked if read else (0, len(entry.answer))
    sure = bool(read and read.confidence >= _MARKED)
    start, end = 0, len(entry.answer)
    figure = text.find(entry.figure), text.find(entry.figure) + len(entry.figure)
    if asked.is_short and entry.figure and marked[0] < figure[1] and figure[0] < marked[1]:
        is_name = not any(map(str.isdigit, entry.figure))
        same_type = is_name if asked is AnswerType.NAME else has_figure(entry.figure, asked)
        if confidence >= _SURE and entry.holds_for(query.rights) and same_type:
            marked = start, end = figure
    elif asked.is_short and sure and marked[0] >= end:
        # It asks about a special case, whose sentence is true only after those before it.
        end = sentence_around(text, *marked)[1]
    answer = Answer(
        text[start:end],
        start,
        end,
        confidence,
        text,
        sentence=text[: max(end, len(entry.answer))],
        marked=marked if sure or marked == figure else (start, end),
        span=text[slice(*marked)],
        matched_question=entry.question,
        entry=entry.id,
        rights=entry.rights.names,
        authorities=entry.authorities,
        changed=index.changed(passage.basis),
        notices=("general",) if entry.general else (),
    )
    return _cited(answer, passage)


def span_answer(part: Part, ranked: Ranked[Finding]) -> Answer:
    """The headline is the span only where it is a figure or a name, and true on its own."""
    finding, query = ranked.item, part.query
    passage, asked = finding.hit.passage, query.answer_type
    if passage.law:
        short = asked.is_short and ranked.features["judge"] > 0
    elif finding.hit.chunk.is_row:
        return _cited(_row_answer(finding, ranked.confidence), passage)
    else:
        short = asked not in (AnswerType.YES_NO, AnswerType.EXPLANATION)
    span = finding.start, finding.end
    answer = make_answer(asked, passage.text, *span, ranked.confidence, whole_sentence=not short)
    return _cited(replace(answer, applied_by=applying(query.rights, finding.hit)), passage)


def rival_answers(part: Part, groups: Sequence[Ranked[Finding]]) -> list[Answer]:
    """The runners-up in the best one's passage of prose that the reader is sure of too."""
    best = groups[0].item.hit
    return [
        span_answer(part, ranked)
        for ranked in groups[1:][:RUNNERS_UP]
        if part.query.answer_type.is_short
        and not best.chunk.is_row
        and ranked.item.hit.passage == best.passage
        and sigmoid(ranked.features["reader"]) >= SURE
    ]


def article_answer(paragraphs: Sequence[Passage]) -> Answer:
    """An article that was asked for by its number. It is looked up, and has no confidence."""
    first = paragraphs[0]
    text = "\n".join([first.text, *(p.text.partition("\n")[2] for p in paragraphs[1:])])
    whole = replace(
        first,
        text=text,
        paragraph=first.paragraph if len(paragraphs) == 1 else "",
        effective_date=max(p.effective_date for p in paragraphs),
        annexes=tuple(dict.fromkeys(annex for p in paragraphs for annex in p.annexes)),
    )
    return _cited(Answer(text, 0, len(text), 1.0, text, text, span=text, calibrated=False), whole)


def _row_answer(finding: Finding, confidence: float) -> Answer:
    """A cell is true only with its row, and the row with its table's caption."""
    text, span, chunk = finding.text, (finding.start, finding.end), finding.hit.chunk
    return Answer(text, *span, confidence, chunk.passage.text, chunk.text, span=text, marked=span)


def _cited_for(passage: Passage, rights: Right) -> Passage:
    """An entry on several rights is cited by the act of the right that is asked about."""
    own = next((c for c in passage.basis if right_of_law(c.law) & rights), None)
    main = right_of_law(passage.law)
    if not own or not main or main & rights:
        return passage
    return passage.citing(own)


def _cited(answer: Answer, passage: Passage) -> Answer:
    named = annex_names(passage.text if passage.is_summary else answer.sentence, own=False)
    annexes = tuple(annex for annex in passage.annexes if annex.name in named)
    notices = {
        "summary": passage.is_summary,
        "second_hand": passage.second_hand,
        "outdated": bool(answer.changed),
        "not_in_force": passage.effective_date > today(),
        "annex": bool(annexes) and not passage.second_hand,
    }
    return replace(
        answer,
        source=passage.source,
        title=passage.title,
        page=passage.page,
        law=passage.law,
        article=passage.article,
        paragraph=passage.paragraph,
        effective_date=passage.effective_date,
        url=passage.url,
        annexes=annexes,
        basis=passage.basis,
        notices=(*(name for name, holds in notices.items() if holds), *answer.notices),
    )
