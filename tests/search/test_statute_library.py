import functools
import http.server
import re
import shutil
import threading
from collections import defaultdict
from contextlib import contextmanager

import laws
import pytest
from checks import assert_refused
from typer.testing import CliRunner

from mrc_core import Consultant, Index, MrcError
from mrc_core.cli.main import app
from mrc_core.law.statute_markdown import read_statutes
from mrc_core.paths import home_dir, statutes_dir
from mrc_core.search.index import default_index_dir
from mrc_core.search.statute_library import law_paths, update_statutes
from mrc_core.search.store import read_index


@contextmanager
def serving(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A folder that is laid out like the repository, and its address."""
    others = {
        name: laws.markdown(f"법 {i}", "##### 제1조 (목적)\n목적")
        for i, name in enumerate(law_paths())
    }
    folder = laws.write_laws(tmp_path_factory.mktemp("kr"), others | laws.FILES)
    with serving(folder) as url:
        yield folder, url


@pytest.fixture(scope="module")
def downloaded(server, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        home = tmp_path_factory.mktemp("home")
        patch.setenv("MRC_HOME", str(home))
        update_statutes(url=server[1])
        yield home


def test_downloaded_laws_join_the_handbook_in_the_default_index(downloaded):
    index = Index.load()
    assert index.search("특허법 제88조")[0].passage.is_statute
    assert any(passage.is_summary for passage in index.passages)
    assert len(list(statutes_dir().rglob("*.md"))) == len(law_paths()) == 30


FEES, PATENT = "특허료등의징수규칙/산업자원부령.md", "특허법/법률.md"
AMENDED = laws.markdown("특허법", laws.PATENT.replace("21년", "25년"))


@pytest.fixture
def upstream(server, downloaded, tmp_path, monkeypatch):
    """A copy of the repository to change, its address, and a home with the laws installed."""
    monkeypatch.setenv("MRC_HOME", str(shutil.copytree(downloaded, tmp_path / "home")))
    folder = shutil.copytree(server[0], tmp_path / "kr")
    with serving(folder) as url:
        yield laws.write_laws(folder, {PATENT: AMENDED}), url


def update(*folders, **options):
    """The text of each law in the default index, and the problems that were named."""
    problems, texts = [], defaultdict(str)
    update_statutes(folders, warn=problems.append, **options)
    for passage in read_index(default_index_dir()).passages:
        texts[passage.law] += passage.text
    return texts, problems


@pytest.mark.parametrize(
    "reply",
    [
        None,
        "<html>Please sign in</html>",
        re.sub(r"(?m)^    [가나].*\n", "", laws.FILES[FEES]),
        laws.FILES[FEES].partition("##### 제7조")[0],
        laws.FILES[FEES].replace("2025-01-01", "2019-01-01").replace("4만1천원", "3만원"),
    ],
    ids=["absent", "not a law", "no sub-items", "cut off", "older"],
)
def test_a_law_that_cannot_be_had_whole_is_kept_and_the_rest_update(upstream, reply):
    folder, url = upstream
    (folder / FEES).write_text(reply, "utf-8") if reply else (folder / FEES).unlink()
    texts, [problem] = update(url=url)
    assert "징수규칙" in problem
    assert (len(texts), "25년" in texts["특허법"]) == (30, True)
    assert (statutes_dir() / FEES).read_text("utf-8") == laws.FILES[FEES]


def test_a_renamed_rule_is_followed(upstream):
    folder, url = upstream
    (folder / FEES).unlink()
    (folder / FEES).with_stem("총리령").write_text(
        laws.FILES[FEES].replace("4만1", "4만2"), "utf-8"
    )
    texts, problems = update(url=url)
    assert ("4만2천원" in texts["특허료 등의 징수규칙"], problems) == (True, [])
    assert [path.name for path in (statutes_dir() / FEES).parent.iterdir()] == ["총리령.md"]


def test_a_source_that_has_no_law_changes_nothing(upstream):
    def state():
        return {path: path.read_bytes() for path in home_dir().rglob("*") if path.is_file()}

    before = state()
    with pytest.raises(MrcError, match="The index is unchanged"):
        update_statutes(url=f"{upstream[1]}/elsewhere")
    assert state() == before


def test_a_folder_adds_and_updates_and_removes_nothing(upstream, tmp_path):
    notice = laws.markdown("새 고시", "##### 제1조 (목적)\n목적")
    # The notice is under the name of another law's file.
    folder = laws.write_laws(tmp_path / "mine", {"내 특허법.md": AMENDED, FEES: notice})
    for _ in range(2):
        texts, problems = update(folder)
        assert (len(texts), len(read_statutes(statutes_dir())), problems) == (31, 31, [])
        assert ("25년" in texts["특허법"], "21년" in texts["특허법"]) == (True, False)


def test_the_command_names_a_shrunken_law_and_takes_it_when_forced(upstream, tmp_path):
    short = laws.FILES[PATENT].partition("##### 제52조")[0]
    command = ["statutes", str(laws.write_laws(tmp_path / "mine", {PATENT: short}))]
    done = CliRunner().invoke(app, command)
    assert (done.exit_code, "특허법 is not updated" in done.stderr) == (3, True)
    assert CliRunner().invoke(app, [*command, "--force"]).exit_code == 0
    assert (statutes_dir() / PATENT).read_text("utf-8") == short


def test_a_summary_of_a_changed_article_is_named_and_its_answers_flagged(downloaded, reader):
    index = Index.load()  # Its Patent Act is made up, so every summary of that act is outdated.
    answer = Consultant(index, reader).ask("특허 출원은 출원일부터 얼마 뒤에 공개되나요?")[0]
    assert "outdated" in answer.notices
    assert "특허법 제64조" in map(str, answer.changed)


def test_the_command_refuses_a_folder_without_laws(mrc, tmp_path):
    assert_refused(mrc("statutes", tmp_path), "no statutes")


def test_the_real_statutes_outdate_no_summary(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("MRC_HOME", str(tmp_path))
    index = update_statutes([shared / "statutes", shared / "notices"])
    assert [passage.id for passage in index.passages if index.changed(passage.basis)] == []
    assert len({passage.law for passage in index.passages if passage.is_statute}) == 43
