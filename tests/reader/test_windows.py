import json
import shutil

import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.reader.settings import WindowSettings
from mrc_core.reader.windows import Windower
from mrc_core.runtime.checkpoint import find_checkpoint
from mrc_core.text.tokenizer import Tokenizer, Tokens


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    folders = {a: tiny.make_base(tmp_path_factory.mktemp(a), a) for a in tiny.ARCHITECTURES}
    return {name: find_checkpoint(folder) for name, folder in folders.items()}


def windower(checkpoint, **settings):
    return Windower(checkpoint.load_vocabulary(), WindowSettings(**settings), checkpoint)


def tokens(count):
    return Tokens(tuple(range(count)), tuple(range(count)), tuple(range(1, count + 1)))


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_a_window_is_laid_out_as_the_models_own_tokenizer_does(bases, architecture):
    checkpoint = bases[architecture]
    vocabulary, pair = checkpoint.load_vocabulary(), ("누가 신청하나요?", "신청은 변리사가 한다.")
    [window] = windower(checkpoint).slide(*map(Tokenizer(vocabulary, None).tokenize, pair))
    own = vocabulary.backend.encode(*pair)
    assert (list(window.ids), list(window.type_ids)) == (own.ids, own.type_ids)
    assert windower(checkpoint).length == 128  # Of 130 positions, a RoBERTa can use 128.


@pytest.mark.parametrize(("model", "tokenizer"), [("bert", "xlm-roberta"), ("roberta", "bert")])
def test_a_second_segment_needs_both_the_model_and_its_tokenizer(bases, tmp_path, model, tokenizer):
    """Multilingual MiniLM and KLUE's RoBERTa are such pairs."""
    folder = shutil.copytree(bases[tokenizer].base, tmp_path / "mixed")
    (folder / "config.json").write_text(json.dumps(bases[model].config | {"vocab_size": 999}))
    [window] = windower(find_checkpoint(folder)).slide(tokens(3), tokens(9))
    assert set(window.type_ids) == {0}


@given(st.integers(16, 400), st.integers(0, 400), st.integers(1, 300), st.integers(1, 900))
def test_windows_fit_and_cover_the_passage_with_overlap(bases, length, overlap, asked, count):
    made = windower(bases["xlm-roberta"], length=length, overlap=overlap)
    windows = made.slide(tokens(asked), tokens(count))
    assert (windows[0].covers.start, windows[-1].covers.stop) == (0, count)
    for window, following in zip(windows, [*windows[1:], None], strict=True):
        assert len(window.ids) == len(window.type_ids) <= min(length, 128)
        assert all(window.ids[window.position(token)] == token for token in window.covers)
        if following:
            shared = window.covers.stop - following.covers.start
            assert shared == min(overlap, made.room(tokens(asked)) // 2)


def test_a_long_question_keeps_both_its_ends(bases):
    [window] = windower(bases["bert"], question=30).slide(tokens(300), tokens(5))
    assert window.ids[1 : window.offset - 1] == (*range(10), *range(280, 300))
