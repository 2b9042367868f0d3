import errno
import os
import subprocess
import sys
from unittest import mock

import pytest
import typer
from checks import assert_refused

from mrc_core.cli.indexing import index
from mrc_core.documents import reading
from mrc_core.errors import MrcError
from mrc_core.search import term_counts
from mrc_core.search.store import read_index


@pytest.fixture
def folder(tmp_path):
    """Two files, with their index inside the same folder."""
    (tmp_path / "a.txt").write_text("보정 기한은 두 달이다.", "utf-8")
    (tmp_path / "b.txt").write_text("출원료는 4만원이다.", "utf-8")
    index([tmp_path], tmp_path / "index")
    (tmp_path / "a.txt").write_text("보정 기한은 석 달이다.", "utf-8")
    return tmp_path


def indexed(folder):
    return [passage.text for passage in read_index(folder / "index").passages]


OLD = ["보정 기한은 두 달이다.", "출원료는 4만원이다."]


def test_indexing_again_picks_up_changes_and_ignores_the_index_itself(folder):
    (folder / "b.txt").unlink()
    index([folder], folder / "index")
    assert indexed(folder) == ["보정 기한은 석 달이다."]


def test_a_bad_file_is_named_and_the_status_says_so(folder, capsys):
    (folder / "c.pdf").write_text("no")
    with pytest.raises(typer.Exit) as stop:
        index([folder], folder / "index")
    assert stop.value.exit_code == 3
    assert "c.pdf: the content is not PDF" in capsys.readouterr().err
    assert "석 달" in indexed(folder)[0]


def test_the_old_index_stays_when_nothing_can_be_read(folder):
    (folder / "c.pdf").write_text("no")
    with pytest.raises(MrcError, match="No document could be read"):
        index([folder / "c.pdf"], folder / "index", with_handbook=True)
    assert indexed(folder) == OLD


def test_a_full_disk_leaves_the_old_index_whole(folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(MrcError, match="No space left"):
        index([folder], folder / "index")
    assert indexed(folder) == OLD
    assert len(list((folder / "index").iterdir())) == 1


def test_a_kill_while_writing_leaves_the_old_index_whole(folder):
    script = (
        "import os, psutil; from mrc_core.cli.main import main\n"
        "os.fsync = lambda file: (os.ftruncate(file, 99), psutil.Process().kill())\n"
        "main()"
    )
    command = [sys.executable, "-c", script, "index", folder, "-o", folder / "index"]
    assert subprocess.run(command, check=False).returncode != 0
    assert len(list((folder / "index").iterdir())) == 2  # It died with half a file written.
    assert indexed(folder) == OLD
    index([folder], folder / "index")
    assert "석 달" in indexed(folder)[0]
    assert len(list((folder / "index").iterdir())) == 1


def test_an_output_that_cannot_be_written_is_refused_before_any_reading(folder, monkeypatch):
    monkeypatch.setattr("mrc_core.documents.reading.read_documents", None)
    with pytest.raises(MrcError, match="Cannot write"):
        index([folder], folder / "a.txt" / "index")


def test_a_folder_that_is_not_an_index_is_never_overwritten(mrc, tmp_path):
    (tmp_path / "a.txt").write_text("mine")
    assert_refused(mrc("index", tmp_path, "-o", tmp_path), "is not an index")
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_indexing_again_does_only_the_new_work_and_gives_the_same_index(folder):
    (folder / "c.md").write_text("|구분|금액|\n|-|-|\n|전자|1원|", "utf-8")
    (folder / "d.txt").write_text("대외비 낱말", "utf-8")
    index([folder], folder / "index")
    (folder / "a.txt").write_text("보정 기한은 넉 달이다.", "utf-8")
    (folder / "d.txt").unlink()
    with (
        mock.patch.object(reading, "_parse", wraps=reading._parse) as parse,
        mock.patch.object(term_counts, "terms_of", wraps=term_counts.terms_of) as analyze,
    ):
        index([folder], folder / "index")
    assert [call.args[1] for call in parse.call_args_list] == ["a.txt"]
    assert analyze.call_args_list == [mock.call("보정 기한은 넉 달이다.")]
    index([folder], folder / "anew")
    again, anew = (folder / name / "index.safetensors" for name in ("index", "anew"))
    assert again.read_bytes() == anew.read_bytes()
    assert "대외비".encode() not in again.read_bytes()


def test_a_damaged_index_is_built_anew(folder):
    (folder / "index" / "index.safetensors").write_bytes(b"damaged")
    index([folder], folder / "index")
    assert "석 달" in indexed(folder)[0]
