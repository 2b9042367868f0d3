import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple

import pytest
import tokenizers
from hypothesis import assume, given
from hypothesis import strategies as st
from texts import awkward_text

from mrc_core.text.morphemes import Analyzer
from mrc_core.text.normalize import normalize
from mrc_core.text.rete import is_token_run, retokenize
from mrc_core.text.tokenizer import Tokenizer
from mrc_core.text.vocabulary import Vocabulary

SENTENCE = "서류는 특허심판원에 낸다"


def spelled(vocabulary, tokens):
    return " ".join(map(vocabulary.token, tokens.ids))


@pytest.mark.parametrize(
    ("kind", "own", "cut"),
    [
        ("word_piece", "서류는 특허 ##심판 ##원에 낸다", "서 ##류 ##는 특허 ##심판 ##원 ##에 낸다"),
        ("sentence_piece", "▁서류는 ▁특허 심판 원에 ▁낸다", "▁ 서 류 는 ▁특허 심판 원 에 ▁낸다"),
    ],
)
def test_tokens_are_cut_at_morphemes_and_keep_their_marks(request, mecab, kind, own, cut):
    vocabulary = request.getfixturevalue(kind)
    assert spelled(vocabulary, Tokenizer(vocabulary, None).tokenize(SENTENCE)) == own
    assert spelled(vocabulary, Tokenizer(vocabulary, mecab).tokenize(SENTENCE)) == cut


def test_a_custom_analyzer_decides_the_cuts(word_piece):
    class FirstSyllable(Analyzer):
        def tag(self, text):
            return [(0, 1, "N")]

    tokens = Tokenizer(word_piece, FirstSyllable()).tokenize("특허심판")
    assert spelled(word_piece, tokens) == "특 ##허 ##심판"


@pytest.mark.parametrize(
    ("text", "unknown"),
    [("등록료는㉿표시후납부", "㉿"), ("요건은 ‘進步性’이며 ㉮목에 따른다", "進步性㉮")],
)
def test_an_unknown_character_does_not_cost_its_word(vocabulary, mecab, text, unknown):
    tokens = Tokenizer(vocabulary, mecab).tokenize(text)
    spans = zip(tokens.ids, tokens.starts, tokens.ends, strict=True)
    lost = [text[start:end] for token, start, end in spans if token == vocabulary.unknown_id]
    assert "".join(lost) == unknown


def test_a_short_answer_inside_an_unspaced_run_is_a_run_of_tokens(vocabulary, mecab):
    text = "출원료는사만원이고심사료는별도이다"
    assert is_token_run(Tokenizer(vocabulary, mecab).tokenize(text), 4, 7)


def test_decomposed_hangul_gives_the_same_tokens_at_its_own_offsets(vocabulary, mecab):
    tokenize, text = Tokenizer(vocabulary, mecab).tokenize, unicodedata.normalize("NFD", SENTENCE)
    assert tokenize(text).ids == tokenize(SENTENCE).ids
    answer = unicodedata.normalize("NFD", "특허심판원")
    assert is_token_run(tokenize(text), text.index(answer), text.index(answer) + len(answer))


@pytest.mark.parametrize("analyzed", [True, False])
def test_a_typed_special_token_is_text(word_piece, mecab, analyzed):
    tokens = Tokenizer(word_piece, mecab if analyzed else None).tokenize("가 [SEP] 나")
    assert "[SEP]" not in spelled(word_piece, tokens)


def test_a_byte_fallback_keeps_its_offsets(mecab):
    pieces = ["<unk>", "▁", "달", *(f"<0x{byte:02X}>" for byte in range(256))]
    model = tokenizers.models.Unigram([(p, -1.0) for p in pieces], 0, byte_fallback=True)
    tokens = Tokenizer(Vocabulary(tokenizers.Tokenizer(model)), mecab).tokenize("석 달")
    spans = list(zip(tokens.starts, tokens.ends, strict=True))
    assert spans == [(0, 0), (0, 1), (0, 1), (0, 1), (2, 2), (2, 3)]


def test_two_threads_get_the_tokens_of_one(vocabulary, mecab):
    tokenize, texts = Tokenizer(vocabulary, mecab).tokenize, [SENTENCE[i:] for i in range(12)] * 9
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(tokenize, texts)) == list(map(tokenize, texts))


@given(text=awkward_text)
def test_every_morpheme_is_a_run_of_tokens(vocabulary, mecab, text):
    tokens = Tokenizer(vocabulary, mecab).tokenize(text)
    assert list(tokens.starts) == sorted(tokens.starts)
    assert list(tokens.ends) == sorted(tokens.ends)
    assert all(is_token_run(tokens, m.start, m.end) for m in mecab.analyze(text))


@pytest.mark.parametrize("mode", ["own", "morphemes", "keep_endings"])
@given(text=awkward_text, data=st.data())
def test_after_rete_any_answer_is_exactly_a_run_of_tokens(vocabulary, mecab, mode, text, data):
    normalized = normalize(text)
    visible = [i for i, character in enumerate(normalized.text) if not character.isspace()]
    assume(visible)
    first, last = sorted(data.draw(st.sampled_from(visible)) for _ in range(2))
    start, end = normalized.to_source(first, last + 1)
    analyzer = None if mode == "own" else mecab
    tokenizer = Tokenizer(vocabulary, analyzer, keep_endings=mode == "keep_endings")
    tokens = retokenize(tokenizer, text, tokenizer.tokenize(text), start, end)
    run = tokens.covering(start, end)
    assert (tokens.starts[run[0]], tokens.ends[run[-1]]) == (start, end)


def test_rete_changes_only_the_tokens_that_cross_the_answer(word_piece):
    tokenizer = Tokenizer(word_piece, None)
    tokens = tokenizer.tokenize(SENTENCE)
    assert retokenize(tokenizer, SENTENCE, tokens, 4, 8) is tokens
    mended = retokenize(tokenizer, SENTENCE, tokens, 4, 9)
    assert spelled(word_piece, mended) == "서류는 특허 ##심판 ##원 ##에 낸다"


def test_a_line_with_no_full_stop_ends_in_a_mark_that_takes_no_text(vocabulary, mecab):
    text = "등록료\t3\r\n\r\n서류는 낸다.\n기간 \n삼년\n"
    plain = Tokenizer(vocabulary, mecab).tokenize(text)
    marked = Tokenizer(vocabulary, mecab, line_ends=True).tokenize(text)
    added = set(zip(*astuple(marked), strict=True)) - set(zip(*astuple(plain), strict=True))
    assert sorted((start, end) for _, start, end in added) == [(5, 5), (20, 20)]
    assert len(marked) == len(plain) + 2
    assert is_token_run(marked, 4, 5)
