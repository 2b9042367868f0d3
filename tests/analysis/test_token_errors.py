import pytest

from mrc_core.analysis.token_errors import count_token_errors
from mrc_core.data.dataset import read_dataset
from mrc_core.data.records import Gold, Record
from mrc_core.errors import MrcError
from mrc_core.runtime.checkpoint import PAPER_VOCABULARY, load_vocabulary
from mrc_core.text.analyzers import get_analyzer, make_analyzer


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "vocab.txt"
    tokens = "[UNK] [CLS] [SEP] 법원 ##에 기관 기관에 낸다 출원 ##인 출원인 ##이 등록 ##료 ##를 ( )"
    path.write_text("\n".join(tokens.split()), encoding="utf-8")
    return load_vocabulary(path)


def asked(passage, answer):
    return Record("1", "무엇?", passage, (Gold(answer, passage.index(answer)),))


@pytest.mark.parametrize(
    ("passage", "answer", "basic", "mecab"),
    [
        ("법원에 낸다", "법원에", (0, 0), (0, 0)),
        ("법원에 낸다", "법원", (1, 0), (0, 0)),  # 법원 ##에
        ("기관에 낸다", "기관", (1, 1), (0, 0)),  # 기관에 is one token
        ("등록료를 낸다", "등록료", (1, 0), (0, 0)),
        ("법원에 낸다", "낸", (1, 1), (1, 1)),  # 낸다 is one morpheme and one token
        ("법원이 간다", "간", (1, 1), (1, 0)),  # 간다 is one [UNK], and for us two
        ("(법원)에 낸다", "(법원", (0, 0), (0, 0)),
    ],
)
def test_word_and_subword_errors_follow_their_definition(small, passage, answer, basic, mecab):
    for name, wanted in ("basic", basic), ("mecab", mecab):
        errors = count_token_errors([asked(passage, answer)], get_analyzer(name), small)
        assert (errors.word, errors.subword) == wanted, name


def test_a_failing_row_shows_what_is_glued_to_the_answer(small):
    records = [asked("기관에 낸다", "기관"), Record("2", "왜?", "글", ())]
    errors = count_token_errors(records, get_analyzer("basic"), small)
    assert (
        errors.failures[["tokens", "before", "after"]].values.tolist() == [["기관에", "", "에"]] * 2
    )
    assert (errors.questions, errors.to_json()["em_ceiling"]) == (1, 0)
    with pytest.raises(MrcError, match="no gold answers"):
        count_token_errors(records[1:], get_analyzer("basic"), small)


@pytest.fixture(scope="module")
def sets(shared):
    return [read_dataset(shared / "qa" / n) for n in ("korquad-dev-part.json", "patent-dev.jsonl")]


def test_the_models_own_tokens_give_the_reference_counts(shared, sets):
    for source, wanted in (shared / "kcbert", [866, 85]), (PAPER_VOCABULARY, [622, 54]):
        vocabulary = load_vocabulary(source)
        counts = [count_token_errors(s, get_analyzer("basic"), vocabulary) for s in sets]
        assert [errors.subword for errors in counts] == wanted
        assert [errors.word for errors in counts] == [2_339, 185]


@pytest.mark.parametrize(
    ("name", "wanted"), [("mecab", [39, 0]), ("khaiii", [33, 0]), ("khaiii+mecab", [7, 0])]
)
def test_analyzers_give_the_documented_word_counts(shared, sets, small, name, wanted):
    analyzer = make_analyzer(name, khaiii_recording=shared / "khaiii-recorded.jsonl.gz")
    assert [count_token_errors(records, analyzer, small).word for records in sets] == wanted
