import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.errors import MrcError
from mrc_core.training.tasks.catalog import TASKS, Item
from mrc_core.training.tasks.files import read_items

REVIEWS = "id\tdocument\tlabel\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("task") / "file.tsv"

    def read(task, text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_items(path, TASKS[task])

    return read


def test_a_quote_that_opens_a_sentence_swallows_no_row(read):
    texts = ['"재미있다고 했다', "별로\u2028였다", '끝났다"', '"명작"']
    items, _ = read("nsmc", REVIEWS + "".join(f"7\t{text}\t1\n" for text in texts))
    assert [item.texts[0] for item in items] == texts


@given(st.lists(st.text('가나 ",;', min_size=1).map(str.strip).filter(bool), min_size=1), st.data())
def test_what_a_csv_writer_wrote_is_read_back(read, texts, data):
    file = io.StringIO()
    csv.writer(
        file,
        delimiter=data.draw(st.sampled_from("\t,;")),
        quoting=data.draw(st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])),
    ).writerows([["label", "document"], *([1, text] for text in texts)])
    assert read("nsmc", file.getvalue()) == ([Item((text,), 1) for text in texts], 0)


def test_rows_without_a_label_or_a_text_are_counted_and_left_out(read):
    rows = ["1\t가\t나\t", "2\t가\t나", "3\tNS\t나\t0", "4\t\t나\t1", "", "5\t가\t나\t1.0"]
    text = "\r\n".join(["id\tsentence1\tsentence2\tlabel", *rows])
    assert read("paws", text, "cp949") == ([Item(("가", "나"), 1)], 4)


def test_zero_means_the_same_question(read):
    (item,), _ = read("question-pair", "question1\tquestion2\tis_duplicate\n왜?\t왜요?\t0")
    assert list(TASKS["question-pair"].classes.values())[item.label] == "same"


@pytest.mark.parametrize(
    "text",
    [
        '" 3월 2일\tO DAT-B DAT-I\n김철수가\tPER-B\n',
        '" 3월 2일\tO B-DAT I-DAT\n\n김철수가\tB-PER',
        '1\t"\t-\n2\t3월\tDAT_B\n3\t2일\tDAT_I\n\n1\t김철수가\tPER_B\n',
        '1\t"\t-\n2\t3월\tDAT_B\n3\t2일\tDAT_I\n1\t김철수가\tPER_B\n',
    ],
)
def test_tagged_sentences_are_the_same_in_every_form(read, text):
    wanted = [Item(('" 3월 2일',), ("O", "DAT-B", "DAT-I")), Item(("김철수가",), ("PER-B",))]
    assert read("naver-ner", text) == (wanted, 0)


@pytest.mark.parametrize(
    ("task", "text", "words"),
    [
        ("nsmc", "1\t좋다\t1\n", "no header with the columns document, label"),
        ("nsmc", REVIEWS, "no example"),
        ("nsmc", "label\tdocument\tlabel\n", "column label twice"),
        ("nsmc", REVIEWS + "1\t좋다\t1\n2\t좋다\t2", "row 3: the label '2' is none of 0, 1"),
        ("nsmc", REVIEWS + "1\t좋다\t아주\t1", "row 2: 4 cells under a header of 3"),
        ("nsmc", 'document,label\n"좋다,1\n', "quotes are broken"),
        ("korsts", "score\tsentence1\tsentence2\n3.0", "row 2: 1 cells"),
        ("korsts", "score\tsentence1\tsentence2\nnan\t가\t나", "not a number from 0 to 5"),
        ("korsts", "score\tsentence1\tsentence2\n80\t가\t나", "not a number from 0 to 5"),
        ("naver-ner", "비가 온다\tO", "line 1: 2 words have 1 tags"),
        ("naver-ner", "비가\tPER", "'PER' is not a tag"),
        ("naver-ner", "비가 온다", "a sentence, a tab"),
    ],
)
def test_a_broken_file_is_refused_by_line(read, task, text, words):
    with pytest.raises(MrcError, match=words):
        read(task, text)


@pytest.mark.parametrize(
    ("task", "file", "count", "left_out"),
    [
        ("nsmc", "nsmc/test.tsv", 4_000, 0),
        ("naver-ner", "naver-ner/test.tsv", 9_000, 0),
        ("paws", "paws-x/test_2k.tsv", 1_972, 28),
        ("kornli", "kornli/xnli.test.ko.tsv", 5_010, 0),
        ("korsts", "korsts/sts-train.tsv", 5_749, 0),
        ("question-pair", "question-pair/train.txt", 6_136, 0),
    ],
)
def test_no_row_of_the_published_files_is_lost(shared, task, file, count, left_out):
    items, blank = read_items(shared / "tasks" / file, TASKS[task])
    assert (len(items), blank) == (count, left_out)


@pytest.mark.parametrize("score", ["3.800", "3.8E+00", "３.８"])
def test_a_score_may_be_spelled_as_a_spreadsheet_does(read, score):
    assert read("korsts", f"score\tsentence1\tsentence2\n{score}\t가\t나")[0][0].label == 3.8
