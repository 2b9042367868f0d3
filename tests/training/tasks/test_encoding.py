import pytest
import tiny
import transformers
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.runtime.checkpoint import find_checkpoint
from mrc_core.training.tasks.encoding import TextEncoder
from mrc_core.training.tasks.recipe import TextSettings

WORDS = ["특허심판원에", "3개월", "낸다.", "法", "\u200b", "[SEP]", "가" * 40, "😀"]


@pytest.fixture(scope="module", params=["bert", "roberta", "xlm-roberta"])
def base(request, tmp_path_factory):
    return find_checkpoint(tiny.make_base(tmp_path_factory.mktemp("base"), request.param))


@pytest.fixture(scope="module")
def short(base):
    return TextEncoder(base, TextSettings(length=16, cleaning="kcbert"))


@pytest.mark.parametrize("texts", [tiny.FILLERS[:1], tiny.FILLERS[:2], ("낸다", "낸다 " * 300)])
def test_texts_are_laid_out_and_cut_as_transformers_does(base, texts):
    window = TextEncoder(base, TextSettings(length=500)).sentences(texts).window
    wanted = transformers.AutoTokenizer.from_pretrained(base.base)(
        *texts, truncation=True, max_length=128
    )
    assert list(window.ids) == wanted["input_ids"]
    assert list(window.type_ids) == wanted.get("token_type_ids", [0] * len(window.ids))


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=30))
def test_every_word_has_a_token_of_its_own_to_carry_its_tag(short, words):
    windows = short.words(" ".join(words))
    assert [word for encoded in windows for word, _ in encoded.words] == list(range(len(words)))
    for encoded in windows:
        positions = [position for _, position in encoded.words]
        assert positions == sorted(set(positions))
        assert positions[0] > 0 and positions[-1] < len(encoded.window.ids) - 1 < 16


def test_a_tag_stands_on_its_words_first_token(base):
    encoder, words = TextEncoder(base, TextSettings()), ["출원은", "abc", "(법원)", "낸다"]
    (encoded,) = encoder.words(" ".join(words))
    before = [encoder.sentences((" ".join(words[:n]),)).window.ids[:-1] for n in range(4)]
    assert [encoded.window.ids[:position] for _, position in encoded.words] == before


def test_cleaning_and_the_analyzer_change_the_tokens(base):
    def ids(text, **settings):
        return TextEncoder(base, TextSettings(**settings)).sentences((text,)).window.ids

    assert ids("法 aaaa", cleaning="kcbert") == ids("aa") != ids("法 aaaa")
    assert len(ids("출원은", analyzer="mecab")) > len(ids("출원은"))
