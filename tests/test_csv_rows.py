import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrc_core.csv_rows import csv_rows, split_lines
from mrc_core.errors import MrcError


def read(text, delimiter="\t"):
    return [cells for _, cells in csv_rows(lambda: split_lines(text), delimiter, "a.tsv")]


def tables(alphabet):
    cell = st.text(alphabet, max_size=5)
    return st.integers(1, 3).flatmap(
        lambda width: st.lists(st.lists(cell, min_size=width, max_size=width), max_size=4).map(
            lambda rows: [["이름"] * width, *rows]
        )
    )


def written(rows, delimiter, quoting):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(rows)
    return file.getvalue()


@given(tables('가",;\t\r\n'), st.sampled_from("\t,;"))
def test_a_fully_quoted_file_reads_back_whatever_its_cells_hold(rows, delimiter):
    assert read(written(rows, delimiter, csv.QUOTE_ALL), delimiter) == rows


@given(tables('가", \n'), st.sampled_from("\t,;"))
def test_a_file_quoted_as_excel_does_reads_back(rows, delimiter):
    assert read(written(rows, delimiter, csv.QUOTE_MINIMAL), delimiter) == rows


@pytest.mark.parametrize(
    "texts",
    [
        ['"발명"이란?', '"명작"'],
        ['"재미있다고 했다', "별로였다", '끝났다"'],
        ['"재미있다고 했다', "별로였다"],
        ["별로였다", '"재미있다고 했다'],
    ],
)
def test_in_plain_tsv_a_quote_is_text_and_swallows_no_row(texts):
    rows = [["id", "text"], *(["7", text] for text in texts)]
    assert read("\n".join(map("\t".join, rows))) == rows


def test_an_indented_paragraph_stays_in_its_cell():
    assert read('id\ttext\n7\t"첫 문단\n\t둘째 문단"\n')[1:] == [["7", "첫 문단\n\t둘째 문단"]]


@pytest.mark.parametrize("text", ['id\ttext\n7\t"첫 줄\n끊긴', '"id"\t"text"\n"7"\t"끊긴'])
def test_a_quoted_file_that_is_cut_off_is_refused(text):
    with pytest.raises(MrcError, match="row 2: a cell's quotes are broken"):
        read(text)
