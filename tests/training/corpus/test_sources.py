import gzip
import json

import laws
import pytest

from mrc_core.errors import MrcError
from mrc_core.training.corpus import streams
from mrc_core.training.corpus.settings import Source
from mrc_core.training.corpus.sources import read_source


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(t.text.strip(), t.date) for t in read_source(Source(path=path, **options))]

    return read


def test_an_article_is_one_dated_document(tmp_path):
    laws.write_laws(tmp_path, {"법률.md": laws.markdown("특허법", laws.PATENT)})
    found = list(read_source(Source(path=tmp_path)))
    assert [text.date for text in found] == ["2025-01-01"] * 4
    assert found[2].text.startswith("① 누구든지")
    assert found[2].text.endswith("\n② 출원심사의 청구는 취하할 수 없다.")


@pytest.mark.parametrize(
    ("name", "content", "options", "texts"),
    [
        ("a.txt", "\ufeff하나\r\n둘\r\n \r\n셋", {"format": "lines"}, ["하나", "둘", "셋"]),
        ("a.txt", "하나\r\n둘\r\n \r\n\r\n셋", {"format": "paragraphs"}, ["하나\n둘", "셋"]),
        ("a.txt", "똠\n".encode("cp949"), {"format": "lines", "encoding": "cp949"}, ["똠"]),
        ("a.jsonl.gz", gzip.compress('{"text": "글"}\n\n'.encode(), mtime=0), {}, ["글"]),
        (
            "wiki_00",
            '{"text": "관하여 \\n   법은.\\n  가. 끝"}',
            {"format": "jsonl"},
            ["관하여 법은.\n가. 끝"],
        ),
        ("a.jsonl", '{"text": "글", "date": "어제"}', {"date_field": ""}, ["글"]),
        ("a.txt", "똠\n".encode("cp949"), {"format": "lines"}, ["똠"]),
        (
            "a.txt.gz",
            gzip.compress("똠\n글".encode("utf-16"), mtime=0),
            {"format": "lines"},
            ["똠", "글"],
        ),
        ("a.tsv", 'id\ttext\n1\t"연 따옴표\n2\t"명작"\n', {}, ['"연 따옴표', '"명작"']),
        ("a.tsv", 'id\ttext\n1\t"""연 따옴표"\n2\t"""명작"""\n', {}, ['"연 따옴표', '"명작"']),
        ("a.csv", 'id,글\n1,"쉼표, 그리고\n줄"\n', {"text_field": "글"}, ["쉼표, 그리고\n줄"]),
    ],
)
def test_each_format_gives_its_documents(read, name, content, options, texts):
    assert [text for text, _ in read(name, content, **options)] == texts


@pytest.mark.parametrize("day", ["2019-03-01T09:00", "2019. 3. 1.", 20190301, "2019년 3월"])
def test_a_date_is_read_however_it_is_spelled(read, day):
    row = json.dumps({"text": "글", "day": day})
    assert read("a.jsonl", row, date_field="day") == [("글", "2019-03-01")]


def test_a_question_set_gives_each_selected_passage_once(read):
    asked = [{"id": "1", "question": "뭐?"}, {"id": "2", "question": "왜?"}]
    data = [
        {"source": source, "paragraphs": [{"context": f"{source}의 글", "qas": asked}]}
        for source in ("wikipedia", "news")
    ]
    found = read("a.json", json.dumps({"data": data}), where={"source": "wikipedia"})
    assert found == [("wikipedia의 글", "")]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", "글", {}, 'set the format: "lines"'),
        ("a.txt", b"\x89PNG\xff\xff", {"format": "lines"}, "not text in UTF-8"),
        ("a.txt", "글\n" * 60, {"format": "paragraphs"}, "line 1: no blank line"),
        ("a.txt", "글", {"format": "lines", "where": {"a": "b"}}, "has no fields"),
        ("a.jsonl", '{"text": "글"}\n{"text": "글', {}, "line 2: broken JSON"),
        ("a.jsonl", '{"text": ["글"]}', {}, "'text' is not text"),
        ("a.jsonl", '{"text": "글", "date": "01/02/2024"}', {}, "not a date"),
        ("a.jsonl.gz", gzip.compress(b"{}", mtime=0)[:-9], {}, "ended before"),
        ("a.tsv", "id\tdocument\n1\t글\n", {}, "no field 'text'; it has id, document"),
        ("a.csv", "id,text\n1,쉼표, 뒤\n", {}, "row 2: 3 cells"),
        ("a.csv", 'id,text\n1,"열림\n2,글\n', {}, "row 2: a cell's quotes are broken"),
    ],
)
def test_a_file_is_refused_rather_than_misread(read, monkeypatch, name, content, options, message):
    monkeypatch.setattr(streams, "MAX_PASSAGE_CHARS", 100)
    with pytest.raises(MrcError, match=message):
        read(name, content, **options)


def test_the_encoding_is_told_from_the_first_korean_however_late_it_comes(read, monkeypatch):
    monkeypatch.setattr(streams, "_BLOCK", 16)
    for encoding in "utf-8", "cp949":
        for length in range(40):
            text = "a" * length + "똠방각하" * 9
            assert read("a.txt", text.encode(encoding), format="lines") == [(text, "")]
