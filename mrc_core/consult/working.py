"""An entry's answer with the caller's own date or total, where they give what that needs."""

from dataclasses import replace
from datetime import date

from mrc_core.consult.deadlines import deadline
from mrc_core.consult.post import Part
from mrc_core.consult.totals import total_of
from mrc_core.law.casebook import Entry
from mrc_core.law.passage import today
from mrc_core.reader.answer import Answer
from mrc_core.search.index import Index

AMENDED = "근거 조문이 바뀌어 계산하지 않았습니다:"

_SURE = 0.6  # Under this confidence in the entry, its rule is given and not applied.


def worked_out(index: Index, part: Part, entry: Entry, answer: Answer) -> Answer:
    rights = part.query.rights
    if answer.confidence < _SURE or not entry.holds_for(rights):
        return answer
    day = date.fromisoformat(today())
    due = deadline(entry, part.query.text, rights, day)
    if not due:  # The date may stand in another question of the post, if it is of this event.
        elsewhere = deadline(entry, part.post, rights, day)
        due = elsewhere if elsewhere and elsewhere.day else None
    total = total_of(entry, part.focus.text, part.query.text)
    used = total.entries if total else (entry,) if due else ()
    if changed := index.changed({cited for rule in used for cited in rule.passage.basis}):
        return replace(answer, working=(f"{AMENDED} {', '.join(sorted(map(str, changed)))}",))
    if due:
        return replace(answer, due_date=due.day.isoformat() if due.day else "", working=due.working)
    return replace(answer, total=total.won, working=total.working) if total else answer
