"""Tools for an assistant, over the Model Context Protocol: ask, search and get an article."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from mrc_core.consult.citing import article_answer
from mrc_core.errors import MrcError
from mrc_core.law.mentions import named_articles
from mrc_core.law.passage import law_url
from mrc_core.law.rights import Right
from mrc_core.ui import service
from mrc_core.ui.hosting import Access

_INSTRUCTIONS = """\
Korean patent, utility model, trademark and design law, and the user's own indexed documents.
Ask in Korean. Quote an answer's `sentence` with its citation and effective date. An empty `answers`
means "not found": say so, and do not guess. An answer with the notice `summary` is model-written.
Where an answer has `rivals`, its passage gives those values too: tell the user of each.
"""

_Question = Annotated[str, Field(description="In everyday Korean.")]
_Count = Annotated[int, Field(ge=1, le=20, description="The most results to give.")]


def build() -> MCPServer:
    server = MCPServer("patent-mrc", instructions=_INSTRUCTIONS, log_level="WARNING")
    reading = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in ask, search, get_article:
        server.tool(annotations=reading)(tool)
    return server


def ask(question: _Question, passage: str | None = None, top_k: _Count = 1) -> dict[str, Any]:
    """Answer with exact words and their citation: from the index, or from `passage` if given."""
    with _shown():
        reply = service.ask(question, passage, Access(public=False), candidates=0, top_k=top_k)
    return reply.consultation.to_json()


def search(question: _Question, top_k: _Count = 5) -> dict[str, Any]:
    """Find the casebook's entries, statutes and parts of documents closest to a question."""
    with _shown():
        hits = service.index().search(question, top_k=top_k)
    fields = "question", "effective_date", "url"
    return {
        "passages": [
            {"text": hit.chunk.text, "citation": hit.passage.label, "score": hit.score}
            | {name: value for name in fields if (value := getattr(hit.passage, name))}
            | ({"notices": ["summary"]} if hit.passage.is_summary else {})
            for hit in hits
        ]
    }


def get_article(
    law: Annotated[str, Field(min_length=1, description="Such as 특허법 or 상표법 시행규칙.")],
    article: Annotated[str, Field(description="Such as 제42조, 제42조의2 or 제42조 제3항.")],
) -> dict[str, Any]:
    """The text of an article as it is in force today, with its effective date and link."""
    with _shown():
        index = service.index()
    mentions = named_articles(f"{law} {article}{'조' * article.isdigit()}", index.laws)
    if not mentions:
        raise ToolError("Give the article as 제42조 or 제42조의2.")
    if not (mentions[0].law and (found := index.articles(mentions[0], Right.NONE))):
        raise ToolError(
            f"{law} {mentions[0].article} is not in the index; `mrc statutes` adds the statutes on "
            f"intellectual property. If it exists, it is at {law_url(law, mentions[0].article)}"
        )
    answer = article_answer(found[0])
    cited = {"citation": answer.label, "effective_date": answer.effective_date, "url": answer.url}
    return {"text": answer.text, **cited, "notices": answer.notices}


@contextmanager
def _shown() -> Iterator[None]:
    """The SDK hides the message of any other exception from the assistant."""
    try:
        yield
    except MrcError as error:
        raise ToolError(str(error)) from error
