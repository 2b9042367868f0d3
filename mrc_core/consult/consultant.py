"""A question's way from text to reply."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from mrc_core.consult.citing import article_answer, entry_answer, rival_answers, span_answer
from mrc_core.consult.consultation import CHOSEN, Consultation
from mrc_core.consult.joining import OFFERED, Reply, distinct_answers, joined
from mrc_core.consult.matching import judged_entries, search_features
from mrc_core.consult.post import Part, split_post
from mrc_core.consult.ranking import Ranked, shipped_rankers
from mrc_core.consult.reading import MARGIN, Finding, read_hits, read_own_hits, reader_question
from mrc_core.consult.scope import asks_foreign_law
from mrc_core.consult.spelling import respelled
from mrc_core.consult.working import worked_out
from mrc_core.law.casebook import Entry
from mrc_core.law.mentions import Mention, only_names_articles
from mrc_core.law.passage import Citation, law_key
from mrc_core.law.rights import Right
from mrc_core.limits import check_count, check_question, check_threshold, check_type
from mrc_core.reader.answer import Answer
from mrc_core.reader.reader import Reader
from mrc_core.search.entries import EntrySearch
from mrc_core.search.index import Hit, Index, one_per_article
from mrc_core.text.figures import figures

_RETRIEVED = 20
_RELEVANT = 0.07  # The least relevance of an entry that is offered.
_ON_TOPIC = 0.3  # The least relevance of all the choices together.
_SETTLED = 0.7  # With an entry this sure, the statutes are not read.
# A stray sentence of law can mislead, and a choice of entries cannot. Where there is such a
# choice, a statute needs this confidence.
_OVER_CHOICES = 0.85
_IMPLIED = 0.9  # With this probability among its twins, an entry's right is the story's.
_STORY_CHARS = 40


@dataclass(frozen=True, slots=True)
class _Options:
    top_k: int
    always_answer: bool
    threshold: float | None  # The caller's, in the place of each source's own.

    def passes(self, confidence: float, own_threshold: float) -> bool:
        least = own_threshold if self.threshold is None else self.threshold
        return self.always_answer or confidence >= least


class Consultant:
    """Answers from an index, by default the casebook and any downloaded statutes."""

    def __init__(self, index: Index | None = None, reader: Reader | None = None) -> None:
        check_type(index, Index | None, "The index")
        check_type(reader, Reader | None, "The reader")
        self.index = index or Index.load()
        self.reader = reader or Reader.load()
        self._rankers = shipped_rankers(self.reader.checkpoint.is_fast)

    def ask(
        self,
        question: str,
        *,
        top_k: int = 1,
        always_answer: bool = False,
        threshold: float | None = None,
    ) -> list[Answer]:
        """Answers with their citations, best first. An empty list means "not found".

        Each question of a post gets its `top_k`. Where it names no right and the rights differ,
        each right gets its answer too. `threshold` is the least confidence of an answer, in the
        place of each kind of source's own.
        """
        return self.consult(
            question, top_k=top_k, always_answer=always_answer, threshold=threshold
        ).answers

    def consult(
        self,
        question: str,
        *,
        top_k: int = 1,
        always_answer: bool = False,
        threshold: float | None = None,
    ) -> Consultation:
        """As `ask`, with choices and advice where there is no answer."""
        check_question(question)
        check_count(top_k)
        if threshold is not None:
            check_threshold(threshold)
        options = _Options(top_k, always_answer, threshold)
        parts = split_post(respelled(question) if self.index.laws else question)
        mentions = self.index.mentions(question)
        if only_names_articles(question, self.index.laws) and self.index.laws:
            found = self._look_up(question, mentions, parts[0].query.rights)
            if found.answers or not always_answer:
                return found
        if listed := self._listed(question):
            return listed
        replies = [self._reply(part, options) for part in parts]
        answers = distinct_answers(question, parts, replies)

        # Add any article that the post names and no answer cites.
        cited = {(law_key(answer.law), answer.article) for answer in answers}
        cited |= {(law_key(c.law), c.article) for answer in answers for c in answer.basis}
        uncited = [m for m in mentions if (m.law, m.article) not in cited and m.law]
        named = self._look_up(question, uncited, Right.NONE)
        result = joined(question, parts, replies, answers, named)
        return result if self.index.laws else replace(result, reason="")  # Advice is on the law.

    def _reply(self, part: Part, options: _Options) -> Reply:
        foreign = asks_foreign_law(part) and not options.always_answer
        hits = self.index.rank(part.query)
        closest = list(islice(one_per_article(hits), _RETRIEVED))
        found: list[list[Answer]] = []  # Each is one answer, or one for each right.
        choices: list[str] = []

        # Search and judge the entries.
        for search in self.index.entry_searches:
            ranker = self._rankers["casebook" if search.is_casebook else "faq"]
            features = search_features(search, part)
            matches = ranker.rank(judged_entries(search, part, features, ranker.search))
            answering = matches
            if foreign and search.is_casebook:  # It gets no Korean rule, and no figure at all.
                matches = [match for match in matches if match.item.abroad]
                answering = [] if part.query.answer_type.is_short else matches
            offered = [match for match in matches if match.relevance >= _RELEVANT][:OFFERED]
            found += [
                self._from_entry(search, part, match, offered)
                for match in answering[: options.top_k]
                if options.passes(match.confidence, ranker.threshold)
            ]
            if sum(match.relevance for match in offered) >= _ON_TOPIC or foreign:
                choices += [_twins(search, part, match)[0].question for match in offered]

        # Judge and read the user's documents, and the statutes where no entry settles it.
        settled = any(answers[0].confidence >= _SETTLED for answers in found)
        laws = [] if foreign or settled else [hit for hit in hits if hit.passage.law]
        documents = [hit for hit in hits if not hit.passage.law]
        for kind, group in ("law", laws), ("documents", documents):
            if group and group[0].score > hits[0].score - MARGIN:
                least = (
                    _OVER_CHOICES if kind == "law" and choices else self._rankers[kind].threshold
                )
                found += self._from_passages(kind, part, group, options, least)

        found.sort(key=lambda answers: -answers[0].confidence)
        answers = [answer for group in found[: options.top_k] for answer in group]
        if not self.reader.checkpoint.is_shipped:  # The rankers were fitted with ours.
            answers = [replace(answer, calibrated=False) for answer in answers]
        return Reply(answers, choices, closest, foreign)

    def _from_entry(
        self, search: EntrySearch, part: Part, match: Ranked[Entry], offered: list[Ranked[Entry]]
    ) -> list[Answer]:
        twins = _twins(search, part, match)
        others = [_twins(search, part, other)[0] for other in offered if other is not match]
        answers = []
        for entry in twins:
            answer = entry_answer(self.index, self.reader, part, entry, match.confidence)
            answer = worked_out(self.index, part, entry, answer)
            related = _questions([*others[:2], *search.related(entry)], but=twins)
            right = (entry.rights & part.query.rights or entry.rights).names[:1]
            answers.append(replace(answer, related=related, right=right[0] if twins[1:] else ""))
        return answers

    def _from_passages(
        self, kind: str, part: Part, hits: Sequence[Hit], options: _Options, least: float
    ) -> list[list[Answer]]:
        ranker = self._rankers[kind]
        if kind == "documents":
            read = read_own_hits(self.reader, part, hits, ranker.search)
        else:
            read = read_hits(self.reader, part, hits)
        groups = ranker.rank(read)
        sure = [r for r in groups[: options.top_k] if options.passes(r.confidence, least)]
        found = [[span_answer(part, ranked)] for ranked in sure]
        if sure and kind == "documents":
            others = rival_answers(part, groups)
            found[0] = [self.reader.with_rivals(reader_question(part), found[0][0], others)]
        if groups and not part.query.rights and (rights := groups[0].item.hit.rights):
            # Each right's answer may be true, so they do not compete with one another.
            best = ranker.rank([c for c in read if c.item.hit.rights & rights])[0]
            if options.passes(best.confidence, least) and (
                each := self._for_each_right(part, best, hits, options)
            ):
                found[:1] = [each]
        return found

    def _for_each_right(
        self, part: Part, best: Ranked[Finding], hits: Sequence[Hit], options: _Options
    ) -> list[Answer]:
        """Each right's own figure from the statutes, if the search finds them and they differ."""
        if not figures(best.item.text):
            return []
        ranker, found = self._rankers["law"], {best.item.hit.rights: best}
        least = ranker.threshold if options.threshold is None else options.threshold
        close = {hit.chunk for hit in hits if hit.score > hits[0].score - MARGIN}
        for right in ~best.item.hit.rights:
            named = replace(part, query=replace(part.query, rights=right))
            own = [h for h in self.index.rank(named.query)[:2] if h.rights & right]
            read = read_hits(self.reader, named, [hit for hit in own if hit.chunk in close])
            if (ranked := ranker.rank(read)) and ranked[0].confidence >= least:
                found[right] = ranked[0]
        if len({frozenset(figures(ranked.item.text)) for ranked in found.values()}) < 2:
            return []
        return [
            replace(span_answer(part, ranked), right=rights.names[0], rights=rights.names)
            for rights, ranked in found.items()
        ]

    def _listed(self, question: str) -> Consultation | None:
        """The answer to an entry's own question, alone or as the choice for a post."""
        post, _, chosen = question.rpartition(CHOSEN)
        for search in self.index.entry_searches:
            if entry := search.asked_exactly(chosen):
                answer = entry_answer(self.index, self.reader, split_post(chosen)[0], entry, 1.0)
                if post.strip():
                    answer = worked_out(self.index, split_post(post)[0], entry, answer)
                related = _questions(search.related(entry), but=[entry])
                return Consultation(question, [replace(answer, related=related, calibrated=False)])
        return None

    def _look_up(self, question: str, mentions: Sequence[Mention], rights: Right) -> Consultation:
        """The articles that are named or, without their text, the entries that rest on them."""
        resting = _questions(self.index.entries_on(mentions), but=[])
        articles = [found for mention in mentions for found in self.index.articles(mention, rights)]
        if articles:
            answers = [replace(article_answer(found), related=resting) for found in articles]
            return Consultation(question, answers)
        laws = self.index.laws
        linked = tuple(Citation(laws[m.law], m.article) for m in mentions if m.law in laws)
        reason = "article" if linked else "not_found"
        return Consultation(question, [], choices=resting, reason=reason, articles=linked)


def _twins(search: EntrySearch, part: Part, match: Ranked[Entry]) -> list[Entry]:
    """The entries on this matter for the rights that are named or, if none is, for all.

    A story can show its right without naming it, or under another's name (`상호를 특허 냈어요`).
    """
    twins = search.twins(match.item)
    named = [entry for entry in twins if entry.rights & part.query.rights]
    if match.within_group >= _IMPLIED and len(part.query.text) >= _STORY_CHARS:
        return [match.item] if match.item in named else [match.item, *named]
    return sorted(named or twins, key=lambda entry: entry is not match.item)


def _questions(entries: Iterable[Entry], *, but: Sequence[Entry]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(e.question for e in entries if e not in but))[:OFFERED]
