"""From a chosen span to an answer with its citation and notices."""

from collections.abc import Sequence
from dataclasses import replace

from mrc_core.consult.annexes import annexes_in, is_pointer
from mrc_core.consult.ranking import Candidate
from mrc_core.law.handbook import article_at
from mrc_core.law.passage import Citation, law_url, today
from mrc_core.reader.answer import Answer, make_answer
from mrc_core.search.index import Hit, Index
from mrc_core.search.rights import Right, right_of_law
from mrc_core.search.scoring import Query

_CLOSE_SHARE = 0.15  # From this share on, the runner-up's sentence is shown too.


def cite(
    index: Index, query: Query, candidate: Candidate, confidence: float, read: Sequence[Candidate]
) -> Answer:
    passage = candidate.hit.passage
    if passage.is_summary:
        cited = article_at(passage, candidate.start)
        passage = replace(
            passage,
            law=cited.law,
            article=cited.article,
            effective_date=cited.effective_date,
            url=law_url(cited.law, cited.article),
        )
    answer = make_answer(query.text, passage.text, candidate.start, candidate.end, confidence)
    for rival in read if passage.is_summary and not is_pointer(answer.text) else ():
        # A summary packs several rules together; where the reader wavers, both are shown.
        if rival.hit == candidate.hit and rival.share >= _CLOSE_SHARE:
            other = make_answer(query.text, passage.text, rival.start, rival.end, 0).sentence
            if other not in answer.sentence:
                answer = replace(answer, sentence=f"{answer.sentence}\n{other}")
    annexes = annexes_in(passage.text if passage.second_hand else answer.sentence, passage.annexes)
    changed = tuple(index.outdated.get(passage.id, ())) if passage.is_summary else ()
    notices = {
        "summary": passage.is_summary,
        "second_hand": passage.second_hand,
        "outdated": bool(changed),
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
        applied_by=applying(query.rights, candidate.hit),
        annexes=annexes,
        basis=passage.basis,
        changed=changed,
        notices=tuple(name for name, holds in notices.items() if holds),
    )


def applying(rights: Right, hit: Hit) -> Citation | None:
    """The article through which a passage on another right applies to these."""
    if hit.rights & rights:
        return None
    return next((by for by in hit.passage.applied_by if right_of_law(by.law) & rights), None)
