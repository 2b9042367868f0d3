import asyncio
import os
import sys

import pytest
from documents.samples import LAW
from mcp import Client, StdioServerParameters

from mrc_core import Index
from mrc_core.documents.reading import read_documents

CALLS = {
    "ask": ("ask", {"question": "통신팀의 보상 한도는 얼마인가요?"}),
    "passage": ("ask", {"question": "기한은 언제까지인가요?", "passage": "기한은 3개월이다."}),
    "empty": ("ask", {"question": "기한은 언제까지인가요?", "passage": ""}),
    "search": ("search", {"question": "통신팀 보상 한도", "top_k": 1}),
    "article": ("get_article", {"law": "연날리기법", "article": "2조 2항"}),
    "absent": ("get_article", {"law": "민법", "article": "2"}),
}


@pytest.fixture(scope="module")
def results(reader, tmp_path_factory):
    """One session with `mrc mcp`, over its standard input and output."""
    folder = tmp_path_factory.mktemp("mcp")
    (folder / "법.txt").write_text(LAW, "utf-8")
    (folder / "한도.csv").write_text("부서,보상 한도\n소재팀,220만원\n통신팀,180만원", "utf-8")
    Index.build(read_documents([folder]).passages).save(folder / "index")
    arguments = ["-m", "mrc_core", "mcp", "--index", str(folder / "index")]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def session():
        async with Client(server) as client:
            found = {name: await client.call_tool(*call) for name, call in CALLS.items()}
            return found | {"tools": (await client.list_tools()).tools}

    return asyncio.run(session())


def test_the_three_tools_only_read(results):
    tools = {tool.name: tool.annotations.read_only_hint for tool in results["tools"]}
    assert tools == {"ask": True, "search": True, "get_article": True}


def test_a_question_is_answered_from_the_index_or_a_passage(results):
    (answer,) = results["ask"].structured_content["answers"]
    assert (answer["text"], answer["source"], answer["title"]) == ("180만원", "한도.csv", "row 3")
    assert results["passage"].structured_content["answers"][0]["span"] == "3개월"


def test_search_gives_the_row_with_its_citation(results):
    (found,) = results["search"].structured_content["passages"]
    assert (found["text"], found["citation"]) == (
        "부서: 통신팀; 보상 한도: 180만원.",
        "한도.csv, row 3",
    )


def test_an_article_comes_with_its_date(results):
    found = results["article"].structured_content
    assert found["text"].endswith("3개월 이내에 낸다.")
    assert found["citation"] == "연날리기법 제2조 제2항 (법.txt)"
    assert found["effective_date"] == "2020-03-01"


@pytest.mark.parametrize(("call", "words"), [("empty", "is empty"), ("absent", "not in the index")])
def test_the_assistant_is_told_what_went_wrong(results, call, words):
    assert results[call].is_error
    assert words in results[call].content[0].text
