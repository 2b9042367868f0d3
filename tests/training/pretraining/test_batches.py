import tempfile
from pathlib import Path

import numpy as np
import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.special_tokens import SpecialTokens
from mrc_core.text.tokenizer import Tokenizer
from mrc_core.text.vocabulary import Vocabulary
from mrc_core.training.pretraining.batches import FOLLOWS, NO_PAIR, RANDOM, Rows
from mrc_core.training.pretraining.recipe import Objective
from mrc_core.training.pretraining.tokens import TokenFile, write_tokens

START, SEPARATOR, MASK = 0, 1, 2


def counting(documents):
    """Documents, given as their sentences' lengths, in which each token's ID is its place + 3."""
    joints, ends, place = [], [], 0
    for lengths in documents:
        joints += list(place + np.cumsum(lengths[:-1], dtype=int))
        place += sum(lengths) + 1
        ends.append(place)
    ids = np.arange(place, dtype=np.int32) + 3
    ids[np.array(ends) - 1] = SEPARATOR
    tokens = TokenFile(ids, np.array(joints, np.int64), np.array(ends))
    return tokens, SpecialTokens(START, SEPARATOR, MASK, frozenset(range(3)), place + 3)


def rows_of(documents, *, pairs=True, seed=0, always_hide=False, **objective):
    settings = Objective(**{"length": 32} | objective)
    return Rows(*counting(documents), settings, pairs=pairs, seed=seed, always_hide=always_hide)


def restored(batch):
    ids = batch.ids.copy()
    ids[batch.masked] = batch.originals
    return ids


@given(
    st.lists(st.lists(st.integers(1, 50), min_size=1, max_size=5), min_size=1, max_size=8),
    st.integers(0, 10**12),
    st.booleans(),
)
def test_a_row_is_full_and_true_to_its_label_and_depends_on_its_number_alone(
    documents, number, pairs
):
    tokens, _ = counting(documents)
    among = rows_of(documents, pairs=pairs).batch([0, number, 7])
    batch = rows_of(documents, pairs=pairs).batch([number])
    assert (batch.ids[0] == among.ids[1]).all()
    (ids,), (types,), (label,) = restored(batch), batch.type_ids, batch.pair_labels
    assert (len(ids), ids[0], ids[-1]) == (32, START, SEPARATOR)
    assert (batch.originals > MASK).all()
    if label == NO_PAIR:
        assert not types.any()
        return
    assert pairs
    second = types.argmax()
    assert ids[second - 1] == SEPARATOR
    end_of_first, start_of_second = ids[second - 2] - 3, ids[second] - 3
    assert end_of_first + 1 in tokens.joints
    assert start_of_second in tokens.joints
    if label == FOLLOWS:
        assert start_of_second == end_of_first + 1
    else:
        assert tokens.document_at(start_of_second) != tokens.document_at(end_of_first)


def test_a_pass_shows_every_token_and_the_next_has_other_rows():
    rows = rows_of([[9]] * 60, pairs=False)
    first, second = (restored(rows.batch(range(n, n + 20))) for n in (0, 20))
    assert rows.per_pass == 20
    assert set(first.flat) == set(second.flat) == {START, *counting([[9]] * 60)[0].ids}
    assert not set(map(tuple, first)) & set(map(tuple, second))


def test_masking_and_pairing_have_berts_proportions():
    batch = rows_of([[20] * 9] * 30, length=128).batch(range(300))
    shown = batch.ids[batch.masked]
    assert batch.masked.mean() == pytest.approx(0.15, abs=0.005)
    assert (shown == MASK).mean() == pytest.approx(0.8, abs=0.02)
    assert (shown == batch.originals).mean() == pytest.approx(0.1, abs=0.02)
    assert (shown >= MASK).all()
    assert (batch.pair_labels == RANDOM).mean() == pytest.approx(0.5, abs=0.08)


def test_validation_hides_every_chosen_token_and_a_row_has_a_cap():
    batch = rows_of([[99]], always_hide=True, mask_rate=0.5, most_masks=4).batch(range(50))
    assert (batch.ids[batch.masked] == MASK).all()
    assert set(batch.masked.sum(1)) == {4}


def test_one_sentence_texts_are_packed_and_make_no_pairs():
    batch = rows_of([[5]] * 40).batch(range(20))
    assert set(batch.pair_labels) == {NO_PAIR}
    assert ((batch.ids == SEPARATOR).sum(1) == 6).all()


@pytest.mark.parametrize("analyzer", [None, "mecab"])
def test_the_token_file_has_the_tokenizers_ids_and_the_joints(analyzer):
    vocabulary = Vocabulary(tiny.make_tokenizer().backend_tokenizer)
    tokenizer = Tokenizer(vocabulary, analyzer and get_analyzer(analyzer))
    one, two = "서류는 법원에 낸다.", "기간은 [SEP] 2년이다."
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_tokens([[one, " ", two], [], [two]] * 700, tokenizer, 3, Path(folder))
        tokens = TokenFile.open(Path(folder))
        a, b = tokenizer.tokenize(one).ids, tokenizer.tokenize(two).ids
        assert 3 not in b
        assert tokens.ids.tolist() == [*a, *b, 3, *b, 3] * 700
        assert tokens.joints.tolist() == [len(a) + n * (len(a + b + b) + 2) for n in range(700)]
        assert len(tokens.document_ends) == 1400
