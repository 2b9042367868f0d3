import json
import random
import unicodedata
from contextlib import suppress
from dataclasses import replace

import laws
import numpy as np
import pytest
from safetensors.numpy import load, load_file, save_file

from mrc_core import Index, MrcError
from mrc_core.law.passage import Passage
from mrc_core.search import store


@pytest.fixture(scope="module")
def index():
    return Index.build(laws.passages())


def found(index, question):
    return [(hit.passage.law, hit.passage.article) for hit in index.search(question)]


@pytest.mark.parametrize(
    ("question", "law", "article"),
    [
        ("특허 심사청구 기간", "특허법", "제59조"),
        ("특허 하나를 두 개로 쪼개서 내고 싶어요", "특허법", "제52조"),
        ("브랜드 등록하면 몇 년 가요?", "상표법", "제83조"),
        ("특허법 제42조", "특허법", "제42조"),
        ("「특허법」 ８８조 내용", "특허법", "제88조"),
        ("징수규칙 7조 2항", "특허료 등의 징수규칙", "제7조"),
        (unicodedata.normalize("NFD", "특허권 존속기간"), "특허법", "제88조"),
    ],
)
def test_finds_the_article_first(index, question, law, article):
    assert found(index, question)[0] == (law, article)


def test_a_trademark_question_never_gets_the_patent_acts_twin(index):
    assert "특허법" not in {law for law, _ in found(index, "상표권의 존속기간은?")}


def test_a_utility_model_question_gets_only_the_patent_articles_that_apply(index):
    articles = found(index, "실용신안 분할출원 기간과 존속기간")
    assert ("특허법", "제52조") in articles
    assert ("특허법", "제88조") not in articles


def test_middle_dots_and_full_width_digits_match():
    index = Index.build([Passage("심사ㆍ결정은 ３０일"), Passage("심사는 40일 걸린다")])
    assert index.search("심사·결정 30일")[0].passage.text == "심사ㆍ결정은 ３０일"


def test_a_question_that_shares_nothing_finds_nothing(index):
    assert index.search("zzz qqq") == []


def test_own_documents_are_found_beside_laws():
    canteen = Passage("구내식당은 지하 1층에 있고 점심은 11시 30분에 시작한다.", "안내.txt")
    index = Index.build([*laws.passages(), canteen])
    assert index.search("구내식당 점심 시간")[0].passage == canteen
    assert index.search("특허권 존속기간")[0].passage.article == "제88조"


@pytest.mark.parametrize(("date", "term"), [("2026-01-01", "25년"), ("2999-01-01", "21년")])
def test_of_two_versions_of_a_law_only_the_one_in_force_is_found(date, term):
    newer = laws.markdown("특허법", laws.PATENT.replace("21년", "25년"), date)
    index = Index.build(laws.passages(laws.FILES | {"new.md": newer}))
    assert term in index.search("특허권 존속기간")[0].passage.text


def test_a_saved_index_gives_the_same_and_a_rebuild_leaves_an_open_one_alone(index, tmp_path):
    index.save(tmp_path)
    opened = Index.load(tmp_path)
    Index.build([Passage("전혀 다른 글")]).save(tmp_path)
    assert opened.search("특허 출원료") == index.search("특허 출원료")
    assert [passage.text for passage in Index.load(tmp_path).passages] == ["전혀 다른 글"]


def test_an_index_made_with_other_hints_opens_whole(index, tmp_path):
    stale = replace(store.Stored(index.passages, False, "", {}), knowledge="of another release")
    store.write_index(tmp_path, stale)
    assert Index.load(tmp_path).search("특허 출원료") == index.search("특허 출원료")


def test_a_newer_format_is_refused_by_name(index, tmp_path):
    index.save(tmp_path)
    header = np.frombuffer(json.dumps({"format_version": 2}).encode(), np.uint8)
    save_file(load_file(tmp_path / store.INDEX_FILE) | {"header": header}, tmp_path / "new")
    (tmp_path / "new").replace(tmp_path / store.INDEX_FILE)
    with pytest.raises(MrcError, match="format version 2"):
        Index.load(tmp_path)


def test_a_cut_off_index_is_called_damaged(index, tmp_path):
    index.save(tmp_path)
    path = tmp_path / store.INDEX_FILE
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(MrcError, match="damaged"):
        Index.load(tmp_path)


def test_a_damaged_byte_anywhere_is_refused_or_changes_nothing(index, tmp_path):
    index.save(tmp_path)
    path, chooser = tmp_path / store.INDEX_FILE, random.Random(0)
    content, whole = path.read_bytes(), store.read_index(tmp_path)
    described = 8 + int.from_bytes(content[:8], "little")  # The arrays' names, types and shapes.
    for place in chooser.sample(range(described), 150) + chooser.sample(range(len(content)), 150):
        damaged = bytearray(content)
        damaged[place] ^= 1 << chooser.randrange(8)
        path.write_bytes(damaged)
        with suppress(MrcError):
            read = store.read_index(tmp_path)
            assert read.passages == whole.passages
            np.testing.assert_equal(
                {name: read.tables[name] for name in whole.tables}, whole.tables
            )


def test_an_index_without_a_checksum_opens(index, tmp_path):
    index.save(tmp_path)
    arrays = load((tmp_path / store.INDEX_FILE).read_bytes())
    del arrays["checksum"]
    save_file(arrays, tmp_path / store.INDEX_FILE)
    assert Index.load(tmp_path).search("특허 출원료") == index.search("특허 출원료")


def test_search_command_prints_citations(mrc, index, tmp_path):
    index.save(tmp_path)
    done = mrc("search", "특허법 제59조 제2항", "--index", tmp_path, "--top-k", 1, "--json")
    (passage,) = json.loads(done.stdout)["passages"]
    assert (passage["article"], passage["paragraph"]) == ("제59조", "제2항")
    assert passage["effective_date"] == "2025-01-01"
