from hypothesis import given
from hypothesis import strategies as st

from mrc_core.law.passage import Passage
from mrc_core.search.chunks import Chunk, split_passage

lines = st.builds(
    lambda mark, words: mark + "수수료를 낸다. " * words + "끝",
    st.sampled_from(["", "1. ", "2. ", "가. ", "나. ", "1) "]),
    st.integers(0, 40),
)
passages = st.builds(
    lambda body, law: Passage("\n".join(["제2조 (수수료)", *body]), law=law),
    st.lists(lines, min_size=1, max_size=25),
    st.sampled_from(["", "규칙"]),
)


@given(passages)
def test_chunks_lose_no_word_and_map_back_to_their_passage(passage):
    covered = set()
    for spans in split_passage(passage):
        chunk = Chunk(passage, spans)
        for start, end in spans:
            covered.update(range(start, end))
            inside = chunk.from_passage(start, end)
            assert chunk.text[slice(*inside)] == passage.text[start:end]
            assert chunk.to_passage(*inside) == (start, end)
    assert all(c.isspace() for i, c in enumerate(passage.text) if i not in covered)


def test_an_item_of_a_long_list_keeps_the_words_that_introduce_it():
    cases = [
        f"{letter}. {'긴 조건에 따라 ' * 12}내는 경우: 매건 {n}천원"
        for n, letter in enumerate("가나다라마", 1)
    ]
    lead = ["제2조 (수수료)", "① 수수료는 다음 각 호와 같다.", "1. 출원료"]
    passage = Passage("\n".join([*lead, *cases, "2. 심사료: 9천원"]), law="규칙")
    texts = [Chunk(passage, spans).text for spans in split_passage(passage)]
    assert "\n".join([*lead, cases[4]]) in texts
    assert texts[-1] == "\n".join([*lead[:2], "2. 심사료: 9천원"])
