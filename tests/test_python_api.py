from importlib.resources import files

import pytest

import mrc_core
from mrc_core import Consultant, Index, MrcError, Passage, Reader, ask_passages
from mrc_core.documents.reading import read_documents

QUESTION, PASSAGE = "보정 기한은 언제까지인가요?", "보정 기한은 석 달이다."


def test_every_exported_name_is_there_and_typed():
    assert [getattr(mrc_core, name).__name__ for name in mrc_core.__all__] == mrc_core.__all__
    assert files("mrc_core").joinpath("py.typed").is_file()


def test_an_index_is_built_from_strings(tmp_path):
    Index.build(["출원료는 4만원이다.", PASSAGE]).save(tmp_path)
    best = Index.load(tmp_path).search(QUESTION)[0].passage
    assert best == Passage(PASSAGE, "passage 2")
    assert Index.build(PASSAGE).passages == (Passage(PASSAGE, "passage 1"),)


def test_a_threshold_takes_the_place_of_the_shipped_one(reader):
    consultant = Consultant(Index.build([PASSAGE, "출원료는 4만원이다."]), reader)
    for ask in (
        lambda **options: reader.ask(QUESTION, PASSAGE, **options),
        lambda **options: consultant.ask(QUESTION, **options),
        lambda **options: ask_passages(QUESTION, [PASSAGE], reader=reader, **options),
    ):
        (answer,) = ask(threshold=0)
        assert ask(threshold=answer.confidence) == [answer]
        assert ask(threshold=(answer.confidence + 1) / 2) == []


BAD_CALLS = [
    (lambda r: r.ask(None, PASSAGE), "question must be str, not NoneType"),
    (lambda r: r.ask(QUESTION, PASSAGE.encode()), "passage must be str, not bytes"),
    (lambda r: r.ask(QUESTION, [PASSAGE]), "ask_passages"),
    (lambda r: r.ask(QUESTION, PASSAGE, top_k="2"), "number of answers"),
    (lambda r: r.ask(QUESTION, PASSAGE, threshold=50), "from 0 to 1"),
    (lambda r: r.ask(QUESTION, PASSAGE, threshold="high"), "threshold"),
    (lambda r: list(r.ask_many([QUESTION])), "a question and a passage"),
    (lambda r: ask_passages(QUESTION, [], reader=r), "no passage"),
    (lambda r: ask_passages(QUESTION, "", reader=r), "Passage 1 is empty"),
    (lambda r: ask_passages(QUESTION, [PASSAGE, " "], reader=r), "Passage 2 is empty"),
    (lambda r: ask_passages(QUESTION, None, reader=r), "passages must be"),
    (lambda r: Consultant([], r), "index must be Index, not list"),
    (lambda r: Consultant(Index.build(PASSAGE), r).ask(3), "question must be str"),
    (lambda r: Consultant(reader="fast"), "reader must be Reader"),
    (lambda r: Index.build([3]), "must be str or Passage, not int"),
    (lambda r: Index.build({"a.txt": PASSAGE}), "must be a list"),
    (lambda r: Index.build(PASSAGE).search(QUESTION, top_k=None), "number of passages"),
    (lambda r: Index.load(3), "folder must be"),
    (lambda r: Index.load(""), "not an index"),
    (lambda r: Reader.load(3), "model must be"),
    (lambda r: Passage(None), "text must be str"),
    (lambda r: read_documents([3]), "path must be"),
]


@pytest.mark.parametrize(("call", "words"), BAD_CALLS, ids=[words for _, words in BAD_CALLS])
def test_a_wrong_argument_raises_our_error(reader, call, words):
    with pytest.raises(MrcError, match=words):
        call(reader)
