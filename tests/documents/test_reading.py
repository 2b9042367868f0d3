import os
import time
import timeit
import unicodedata
import zipfile

import pytest
from documents.samples import FRONT, HEAD, PICTURE, hwpx_paragraph, write_hwpx, write_pdf, write_zip

from mrc_core import limits
from mrc_core.documents.markup import html_lines, markdown_lines
from mrc_core.documents.printed_laws import parse_printed_text
from mrc_core.documents.reading import read_document, read_documents
from mrc_core.documents.sections import sections
from mrc_core.errors import MrcError
from mrc_core.law.statute_markdown import parse_statute

PAGE = [(30, 500, "기한은 석 달이다.")]
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def cut_off(path):
    path.write_bytes(path.read_bytes()[:-40])


def too_large(path):
    path.touch()
    os.truncate(path, limits.MAX_FILE_BYTES + 1)


def declares_too_much(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("word/document.xml", "x")
        archive.infolist()[0].file_size = limits.MAX_UNPACKED_BYTES + 1


BAD_FILES = {
    "scan.pdf": (lambda p: write_pdf(p, [[PICTURE]]), "scan"),
    "locked.pdf": (lambda p: write_pdf(p, [PAGE], locked=True), "password"),
    "cut.pdf": (lambda p: cut_off(write_pdf(p, [PAGE])), "cut off"),
    "login.pdf": (lambda p: p.write_text("<html>Sign in</html>"), "wrong extension"),
    "pdf.docx": (lambda p: write_pdf(p, [PAGE]), "wrong extension: the content is PDF"),
    "pdf.txt": (lambda p: write_pdf(p, [PAGE]), "wrong extension: the content is PDF"),
    "locked.docx": (lambda p: p.write_bytes(OLE), "password"),
    "cut.hwp": (lambda p: p.write_bytes(OLE), "damaged or cut off"),
    "old.hwp": (lambda p: p.write_bytes(b"HWP Document File V3.00"), "old Hangul format"),
    "cut.hwpx": (lambda p: cut_off(write_hwpx(p, hwpx_paragraph("가"))), "cut off"),
    "half.hwpx": (lambda p: write_hwpx(p, hwpx_paragraph("가"), "<p>"), "damaged"),
    "locked.hwpx": (
        lambda p: write_zip(p, {"Contents/a": "", "META-INF/manifest.xml": "<encryption-data/>"}),
        "password",
    ),
    "locked.xlsx": (lambda p: p.write_bytes(OLE), "password, or is XLS"),
    "text.xlsx": (lambda p: p.write_text("a,b"), "the content is not XLSX"),
    "half.xlsx": (lambda p: write_zip(p, {"xl/workbook.xml": "<a>"}), "damaged"),
    "half.pptx": (lambda p: write_zip(p, {"ppt/presentation.xml": "<a>"}), "damaged"),
    "sheet.csv": (lambda p: write_zip(p, {"xl/a": ""}), "the content is XLSX, not CSV"),
    "wide.csv": (lambda p: p.write_text("a," * 1_001), "1,000 columns"),
    "long.csv": (lambda p: p.write_text("a" * 20_000_001), "limit of 20,000,000 characters"),
    "empty.txt": (lambda p: p.touch(), "empty"),
    "blank.html": (lambda p: p.write_text("<script>x</script>"), "no text"),
    "photo.jpg": (lambda p: p.write_bytes(b"\xff\xd8\xff"), "not a format that can be read"),
    "large.pdf": (too_large, "limit of 200 MB"),
    "bomb.docx": (declares_too_much, "limit of 500 MB"),
    "long.txt": (lambda p: p.write_text("a" * 20_000_001), "limit of 20,000,000 characters"),
    "pages.pdf": (lambda p: write_pdf(p, [[]] * 5_001), "limit of 5,000 pages"),
    "deep.html": (lambda p: p.write_text("<div>" * 5_000 + "a"), "limit of 256 levels"),
    "deep.md": (lambda p: p.write_text(">" * 5_000 + "a"), "limit of 256 levels"),
    "deep.hwpx": (lambda p: write_hwpx(p, "<p>" * 300 + "</p>" * 300), "limit of 256 levels"),
    "wide.html": (lambda p: p.write_text("<table><tr>" + "<td>a" * 1_001), "1,000 columns"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause_and_the_rest_is_read(tmp_path, name):
    write, cause = BAD_FILES[name]
    write(tmp_path / name)
    write_pdf(tmp_path / "z.pdf", [PAGE])
    documents = read_documents([tmp_path])
    (failure,) = documents.failures
    assert cause in failure.removeprefix(f"{tmp_path / name}: ")
    assert failure.count(name) == 1 and "\n" not in failure
    assert [passage.text for passage in documents.passages] == ["기한은 석 달이다."]


@pytest.mark.parametrize("length", [20_000, 42_496, 43_008])
def test_a_cut_off_hwp_file_is_refused_and_not_read_in_part(shared, tmp_path, length):
    (tmp_path / "a.hwp").write_bytes(next(shared.glob("files/*.hwp")).read_bytes()[:length])
    with pytest.raises(MrcError, match="cut off"):
        read_document(tmp_path / "a.hwp")


def test_an_upload_is_read_and_refused_under_its_own_name(tmp_path):
    path = write_pdf(tmp_path / "upload", [PAGE])
    assert read_document(path, source="편람.PDF")[0].label == "편람.PDF, p. 1"
    cut_off(path)
    with pytest.raises(MrcError, match=r"^편람.PDF: the PDF is cut off"):
        read_document(path, source="편람.PDF")


def test_litter_is_ignored_and_decomposed_names_are_composed(tmp_path):
    for name in (
        "~$a.docx",
        ".DS_Store",
        "Thumbs.db",
        ".git/a.txt",
        "__MACOSX/a.txt",
        "규정/안내.TXT",
    ):
        path = tmp_path / unicodedata.normalize("NFD", name)
        path.parent.mkdir(exist_ok=True)
        path.write_text("기한", "utf-8")
    documents = read_documents([tmp_path])
    assert ([p.source for p in documents.passages], documents.failures) == (["규정/안내.TXT"], [])


def test_each_file_is_read_once_and_has_a_source_of_its_own(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "x.txt").write_text(folder)
    found = read_documents([tmp_path / "a", tmp_path / "b", tmp_path / "a" / "x.txt"]).passages
    assert [p.text for p in found] == ["a", "b"]
    assert found[0].source != found[1].source


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_a_loop_of_links_or_a_pipe_does_not_hang_a_folder(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.txt")
    (failure,) = read_documents([tmp_path]).failures
    assert "pipe.txt" in failure


REPEATS = [
    *("가\n", "(", "제1조(", "<개정", "[본조신설", "1의", "별표 ", " ", "**가", "제2조제1항"),
    *("① 가\n[시행일: 2999. 1. 1.] 제1항\n", "부칙\n제1조의 개정규정은 2999년 1월 1일부터"),
]


@pytest.mark.parametrize("piece", REPEATS)
def test_time_grows_no_faster_than_the_text(piece):
    def seconds(length):
        text = "제1조(목적) 가\n" + piece * (length // len(piece)) + "끝"

        def parse():
            list(parse_statute(FRONT + text, "a").passages())
            parse_printed_text(HEAD + text + "\n" + "가" * 200, "a")
            sections(html_lines(f"<pre>{text}"), "a")

        # timeit stops the garbage collector, whose pauses depend on the tests that ran before.
        return timeit.timeit(parse, timer=time.thread_time, number=1)

    assert seconds(24_000) < 16 * seconds(3_000) + 0.2


def test_a_cell_that_spans_many_rows_cannot_blow_up_the_text():
    table = f"<table><tr><td rowspan=9999>{'a' * 30_000}" + "<tr><td>b" * 1_000
    with pytest.raises(MrcError, match="20,000,000 characters"):
        markdown_lines(table)
