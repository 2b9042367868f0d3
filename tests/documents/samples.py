"""Small made-up files in each format, and parsers that misbehave."""

import csv
import ctypes
import os
import time
import zipfile
from itertools import accumulate, pairwise
from pathlib import Path

import docx
import openpyxl
import pptx

FRONT = "---\n제목: 연날리기법\n시행일자: 2020-03-01\n---\n"
HEAD = "연날리기법\n[시행 2020. 3. 1.] [법률 제7호, 2020. 1. 2., 제정]\n"
ARTICLES = [
    "제1조 (목적)\n이 법은 연을 안전하게 날리는 데 필요한 사항을 정함을 목적으로 한다.",
    "제2조 (수수료)\n① 수수료는 다음 각 호와 같다.\n1. 방패연\n가. 전자문서: 매건 4만6천원\n"
    "나. 서면: 매건 6만원\n② 수수료는 신고한 날부터 3개월 이내에 낸다.",
]
LAW = HEAD + "\n".join(text.replace(" (", "(", 1).replace("\n", " ", 1) for text in ARTICLES)


def write_pdf(path, pages, *, locked=False):
    """A page is a list of `(x, y, text)` in 10-point type, and of raw drawing commands."""
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids ["
        + " ".join(f"{4 + 2 * i} 0 R" for i in range(len(pages)))
        + "] >>",
        "<< /Type /Font /Subtype /Type0 /BaseFont /HYGoThic-Medium /Encoding /UniKS-UCS2-H "
        "/DescendantFonts [<< /Type /Font /Subtype /CIDFontType0 /BaseFont /HYGoThic-Medium "
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (Korea1) /Supplement 1 >> /DW 1000 "
        "/FontDescriptor << /Type /FontDescriptor /FontName /HYGoThic-Medium /Flags 6 "
        "/FontBBox [0 -150 1000 880] /Ascent 880 /Descent -120 >> >>] >>",
    ]
    for page in pages:
        stream = "\n".join(
            item
            if isinstance(item, str)
            else f"BT /F 10 Tf {item[0]} {item[1]} Td <{item[2].encode('utf-16-be').hex()}> Tj ET"
            for item in page
        )
        objects += [
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 600] "
            f"/Resources << /Font << /F 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    parts, offsets, length = ["%PDF-1.4\n"], [], 9
    for number, body in enumerate(objects, 1):
        offsets.append(length)
        parts.append(f"{number} 0 obj\n{body}\nendobj\n")
        length += len(parts[-1])
    key = "ab" * 32
    lock = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    parts += [
        f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n",
        *(f"{offset:010} 00000 n \n" for offset in offsets),
        f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {lock if locked else ''} >>\n",
        f"startxref\n{length}\n%%EOF\n",
    ]
    path.write_bytes("".join(parts).encode())
    return path


PICTURE = "q 300 0 0 400 50 100 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def write_hwpx(path, *sections):
    members = {"Contents/header.xml": '<head><style id="2" name="개요 1"/></head>'}
    for number, body in enumerate(sections):
        members[f"Contents/section{number}.xml"] = f'<sec xmlns="urn:paragraph">{body}</sec>'
    return write_zip(path, members)


def hwpx_paragraph(text, style=0):
    return f'<p styleIDRef="{style}"><run><t>{text}</t></run></p>'


def write_table(path, grid):
    """In the format that the extension names. A PDF has the header on its first page only."""
    if path.suffix == ".md":
        lines = ["|".join(["", *row, ""]) for row in (grid[0], "-" * len(grid[0]), *grid[1:])]
        path.write_text("\n".join(lines), "utf-8")
    elif path.suffix == ".html":
        path.write_text("<table>" + "".join("<tr><td>" + "<td>".join(x) for x in grid), "utf-8")
    elif path.suffix in (".csv", ".tsv"):
        with path.open("w", encoding="cp949", newline="") as file:
            csv.writer(file, "excel" if path.suffix == ".csv" else "excel-tab").writerows(grid)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in grid:
            book.active.append(row)
        book.save(path)
    elif path.suffix == ".pdf":
        pages = [[] for _ in grid[::20]]
        edges = [
            0,
            *accumulate(10 * max(map(len, column)) + 6 for column in zip(*grid, strict=True)),
        ]
        for r, row in enumerate(grid):
            for text, (left, right) in zip(row, pairwise(edges), strict=True):
                x, y = left + 4, 540 - 25 * (r % 20)
                pages[r // 20] += [f"{x} {y} {right - left} 25 re S", (x + 3, y + 9, text)]
        write_pdf(path, pages)
    else:
        size = len(grid), len(grid[0])
        if path.suffix == ".docx":
            document = docx.Document()
            table = document.add_table(*size)
        else:
            document = pptx.Presentation()
            shapes = document.slides.add_slide(document.slide_layouts[6]).shapes
            table = shapes.add_table(*size, 0, 0, 9_000_000, 6_000_000).table
        for row, texts in zip(table.rows, grid, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
        document.save(path)
    return path


def process_id():
    print("a library's chatter")
    return os.getpid()


def hang(marker=None):
    if marker:
        Path(marker).touch()
    time.sleep(60)


def crash():
    ctypes.string_at(0)


def eat_memory():
    held = b"x" * 200 * 2**20
    time.sleep(60)
    return len(held)
