import json
import os

import pytest

from mrc_core import files
from mrc_core.errors import MrcError
from mrc_core.files import (
    MAX_JSON_DEPTH,
    check_format,
    parse_json,
    read_json,
    read_text,
    replacing,
    write_json,
    write_text,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
@pytest.mark.parametrize("text", ["똠", "① 特許 「법」 §3 ㉮\r\n둘째\0줄\n", "plain", ""])
def test_text_reads_the_same_in_each_encoding(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.txt") == text


def test_a_large_file_loses_its_byte_order_mark_too(tmp_path):
    text = "특허 출원\n" * 800_000
    (tmp_path / "a.txt").write_bytes(text.encode("utf-8-sig"))
    assert read_text(tmp_path / "a.txt")[:2] == "특허"


def test_what_is_not_text_or_not_there_is_refused(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\x89PNG\xff\xff\x00\x80")
    for path, words in ("a.txt", "not text"), ("b.txt", "No such file"), (".", tmp_path.name):
        with pytest.raises(MrcError, match=words):
            read_text(tmp_path / path)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    (path := tmp_path / "a.json").touch()
    os.truncate(path, files.MAX_FILE_BYTES + 1)
    with pytest.raises(MrcError, match="over the limit"):
        read_json(path)


def test_nesting_has_a_limit():
    assert parse_json("[" * MAX_JSON_DEPTH + "]" * MAX_JSON_DEPTH, "a.json")
    for depth in MAX_JSON_DEPTH + 1, 1_000_000:
        with pytest.raises(MrcError, match="limit of 64 levels"):
            parse_json("[" * depth + "]" * depth, "a.json")


@pytest.mark.parametrize(
    ("text", "words"),
    [('{\n"a": 1,\n}', "line 3, column 1"), (" ", "empty"), ("1" * 5_000, "digits")],
)
def test_broken_json_is_refused_with_its_place(text, words):
    with pytest.raises(MrcError, match=words):
        parse_json(text, "a.json")


@pytest.mark.parametrize(
    ("found", "words"), [(2, "Upgrade"), (True, "no valid"), (None, "no valid")]
)
def test_an_unknown_format_version_is_refused(found, words):
    with pytest.raises(MrcError, match=words):
        check_format(found, 1, "The index")


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    write_text(path := tmp_path / "a.txt", "옛 글")
    with pytest.raises(MrcError, match="No space"), replacing(path) as temporary:
        temporary.write_text("half")
        raise OSError(28, "No space left on device")
    assert read_text(path) == "옛 글"
    assert list(tmp_path.iterdir()) == [path]


def test_a_write_keeps_a_link_and_the_files_mode(tmp_path):
    (real := tmp_path / "real.json").touch(0o640)
    (link := tmp_path / "link.json").symlink_to(real)
    write_json(link, ["\ud800"])
    assert link.is_symlink()
    assert json.loads(real.read_text("utf-8")) == ["\ud800"]
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_folder_is_not_written_over(tmp_path):
    with pytest.raises(MrcError, match="is a folder"):
        write_text(tmp_path, "글")


def test_a_write_leaves_a_living_processs_temporary_file_alone(tmp_path):
    with replacing(tmp_path / "a.txt") as temporary:
        temporary.write_text("first")
        write_text(tmp_path / "b.txt", "second")
    assert [read_text(path) for path in sorted(tmp_path.iterdir())] == ["first", "second"]
