"""A consultation as HTML, for the app and the demo. A `button.ask` asks its `value`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from mrc_core.consult.consultation import ADVICE, Consultation
from mrc_core.law.passage import Annex, Citation, law_url
from mrc_core.reader.answer import Answer
from mrc_core.search.index import Hit
from mrc_core.text.spans import Span
from mrc_core.ui.markup import block, highlighted, link, marked, steps, tag, text
from mrc_core.ui.notices import NOTICES, RIGHTS, has_working, notice_names, worked_out
from mrc_core.ui.wording import EXAMPLE_QUESTIONS, Wording

_CLOSEST = 3
_SHORT = 40  # Characters of a headline that is set large.
_ROUTINE = ("summary", "general", "applied")  # The other notices are warnings.


def consultation(
    result: Consultation, others: Sequence[Answer], t: Wording, *, own_text: bool
) -> str:
    parts = [] if result.answers else [_not_found(result, t, own_text)]
    for part, grouped in groupby(result.answers, key=lambda answer: answer.part):
        answers = list(grouped)
        parts.append(tag("div", "part typed", text(part)) if part else "")
        parts.append(_heading(t("ask.differs")) if answers[0].right else "")
        parts += [_card(answer, t) for answer in answers]
    if result.answers and result.reason:
        parts.append(tag("div", "note warning", _advice(result, t)))
    if result.unanswered:
        parts += [_heading(t("ask.unanswered")), buttons(result.unanswered)]
    if result.related:
        parts += [_heading(t("ask.related")), buttons(result.related)]
    if others:
        parts += [_heading(t("ask.others")), *(_candidate(answer, t) for answer in others)]
    if closest := result.closest[:_CLOSEST]:
        parts += [_heading(t("ask.closest")), *map(_hit, closest)]
    if any(answer.law or answer.entry for answer in result.answers):
        parts.append(tag("p", "quiet", text(NOTICES["not_advice"][t.language])))
    return block(tag("div", "reply", *parts))


def buttons(questions: Iterable[str]) -> str:
    return tag("div", "asks", *map(_button, questions))


def examples(t: Wording) -> str:
    asks = (_button(asked, t(f"example.{kind}")) for kind, asked in EXAMPLE_QUESTIONS.items())
    return block(_heading(t("ask.examples")), tag("div", "asks", *asks))


def second_hand(annexes: Iterable[Annex], t: Wording) -> str:
    words = NOTICES["second_hand"][t.language].format(annexes=_annexes(annexes))
    return tag("div", "note warning", words)


def articles(cited: Iterable[Citation]) -> str:
    return ", ".join(link(str(c), law_url(c.law, c.article)) for c in cited)


def _card(answer: Answer, t: Wording) -> str:
    """One right's answer among several folds away all but its headline, working and warnings."""
    rights = "·".join(RIGHTS[name][t.language] for name in answer.rights)
    badge = tag("span", "badge", rights) if answer.right else ""
    asked = tag("span", "asked typed", text(answer.matched_question))
    parts = [tag("div", "top", badge, asked * bool(answer.matched_question), _sure(answer, t))]
    if answer.text != answer.sentence:
        size = "answer typed long" if len(answer.text) > _SHORT else "answer typed"
        parts += [tag("div", size, text(answer.text)), _sentence(answer, "sentence")]
    else:
        parts.append(
            _sentence(answer, "sentence answer long" if answer.calibrated or answer.entry else "")
        )
    if has_working(answer):
        result = tag("div", "answer long", text(worked_out(answer, t.language)))
        parts.append(tag("div", "working", result, steps(answer.working)))
    parts += _grounds(answer, t, folded=bool(answer.right))
    return tag("div", "card best", *parts)


def _candidate(answer: Answer, t: Wording) -> str:
    head = tag("summary", "typed", _sure(answer, t), text(answer.text))
    return tag("details", "card", head, _sentence(answer, "sentence"), *_grounds(answer, t))


def _sentence(answer: Answer, classes: str) -> str:
    span = _in_sentence(answer)
    whole = span == (0, len(answer.sentence))
    return tag("div", f"{classes} typed", highlighted(answer.sentence, None if whole else span))


def _grounds(answer: Answer, t: Wording, *, folded: bool = False) -> Iterator[str]:
    """The conditions or the whole passage, the citation and the notices."""
    notices = dict(_notices(answer, t))
    routine = [tag("div", "quiet", words) for name, words in notices.items() if name in _ROUTINE]
    if answer.conditions:
        shift = answer.passage.rindex(answer.conditions)
        start, end = (max(edge - shift, 0) for edge in answer.marked)
        conditions = tag("div", "passage typed", highlighted(answer.conditions, (start, end)))
        if folded:
            yield _fold(t("ask.conditions"), conditions, *routine)
            routine = []
        else:
            yield conditions
    elif answer.sentence.strip() != answer.passage.strip():
        yield _fold(t("ask.whole"), marked(answer.passage, {"gold": answer.marked}))
    if answer.label and (answer.law or not answer.entry):
        title = answer.title if answer.law and not answer.entry else ""
        date = t("ask.in_force", date=answer.effective_date) if answer.effective_date else ""
        cited = link(answer.label, answer.url), text(title), text(date)
        yield tag("div", "citation", " · ".join(filter(None, cited)))
    yield from routine
    yield from (tag("div", "note warning", w) for n, w in notices.items() if n not in _ROUTINE)


def _notices(answer: Answer, t: Wording) -> Iterator[tuple[str, str]]:
    details = {
        "basis": ", ".join(filter(None, (articles(answer.basis), *map(text, answer.authorities)))),
        "changed": articles(answer.changed),
        "annexes": _annexes(answer.annexes),
        "date": text(answer.effective_date),
        "by": articles(filter(None, [answer.applied_by])),
        "rivals": "".join(
            tag("div", "typed", tag("b", "", text(rival.text)), text(f": {rival.sentence}"))
            for rival in answer.rivals
        ),
    }
    for name in notice_names(answer):
        yield name, NOTICES[name][t.language].format(**details)


def _annexes(annexes: Iterable[Annex]) -> str:
    return "; ".join(link(f"{annex.name} {annex.title}".strip(), annex.url) for annex in annexes)


def _in_sentence(answer: Answer) -> Span | None:
    """Where the sentence has the marked words twice, the place with the same neighbours."""
    sentence, passage, (start, end) = answer.sentence, answer.passage, answer.marked
    if passage.startswith(sentence):
        return start, min(end, len(sentence))
    starts = [i for i in range(len(sentence)) if sentence.startswith(passage[start:end], i)]
    for reach in 0, 5, 20, 80, 320:
        before, after = passage[max(start - reach, 0) : start], passage[start : end + reach]
        fitting = [
            i
            for i in starts
            if before.endswith(sentence[max(i - reach, 0) : i])
            and after.startswith(sentence[i : i + len(after)])
        ]
        if len(fitting) == 1:
            return fitting[0], fitting[0] + end - start
    return None


def _sure(answer: Answer, t: Wording) -> str:
    if not answer.calibrated:
        return ""
    meter = tag("span", "meter", f'<i style="width:{answer.confidence:.0%}"></i>')
    return tag("span", "sure", meter, text(t("ask.confidence", value=answer.confidence)))


def _not_found(result: Consultation, t: Wording, own_text: bool) -> str:
    title = "choose" if result.choices else "not_found"
    parts = [tag("div", "answer long", text(t(f"ask.{title}")))]
    if not result.choices and result.reason in ("", "not_found"):
        tip = t("ask.tip_own") if own_text else t("ask.tip_index")
        parts.append(tag("div", "", text(f"{t('ask.not_found_why')} {tip}")))
    offered = [_button(choice, value=result.choosing(choice)) for choice in result.choices]
    choices = tag("div", "asks", *offered) if offered else ""
    advice = tag("div", "note", _advice(result, t)) if result.reason else ""
    # Where to ask comes last, and why there is no answer first.
    parts += [choices, advice] if result.reason == "not_found" else [advice, choices]
    return tag("div", "card", *parts)


def _advice(result: Consultation, t: Wording) -> str:
    return f"{text(ADVICE[result.reason][t.language])} {articles(result.articles)}"


def _hit(hit: Hit) -> str:
    head = tag("summary", "", text(hit.passage.label))
    return tag("details", "card", head, marked(hit.chunk.text, {}))


def _button(question: str, kind: str = "", *, value: str = "") -> str:
    badge = tag("span", "badge", text(kind)) if kind else ""
    attributes = f'type="button" value="{text(value or question)}"'
    return tag("button", "ask", badge, text(question), attributes=attributes)


def _fold(summary: str, *inner: str) -> str:
    return tag("details", "", tag("summary", "quiet", text(summary)), *inner)


def _heading(words: str) -> str:
    return tag("div", "heading", text(words))
