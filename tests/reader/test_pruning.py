import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from mrc_core.reader.pruning import PrunedVocabulary

LETTERS = "특허에発明のアイαβγΩпатентéüñaZ3ไทยاختراع𓀀𐌰📌-"


@pytest.fixture(scope="module")
def whole(reader):
    return reader.checkpoint.load_vocabulary()


@settings(max_examples=300)
@given(st.text(LETTERS, min_size=1, max_size=12), st.booleans())
@example("изобретение", False)
@example("Gödel의", False)
@example("𓀀𐌰α", True)
def test_words_of_any_script_get_the_whole_vocabularys_tokens(reader, whole, word, continues):
    pruned = reader.tokenizer.vocabulary
    assert isinstance(pruned, PrunedVocabulary)
    pieces = pruned.split(word, continues)
    assert pieces == whole.split(word, continues)
    assert all(pruned.token(token) == whole.token(token) for token, _, _ in pieces)
