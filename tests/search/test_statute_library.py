import functools
import http.server
import threading

import laws
import pytest
from checks import assert_refused

from mrc_core import Consultant, Index, MrcError
from mrc_core.paths import statutes_dir
from mrc_core.search.statute_library import law_paths, update_statutes


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A folder that is laid out like the repository, and its address."""
    others = {
        name: laws.markdown(f"법 {i}", "##### 제1조 (목적)\n목적")
        for i, name in enumerate(law_paths())
    }
    folder = laws.write_laws(tmp_path_factory.mktemp("kr"), others | laws.FILES)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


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


@pytest.mark.parametrize("reply", [None, "<html>Please sign in</html>"])
def test_a_failed_download_changes_nothing(server, downloaded, reply):
    def state():
        return {path: path.read_bytes() for path in downloaded.rglob("*") if path.is_file()}

    before, last = state(), server[0] / law_paths()[-1]
    whole = last.read_bytes()
    last.unlink()
    if reply:
        last.write_text(reply)
    try:
        with pytest.raises(MrcError, match="The index is unchanged"):
            update_statutes(url=server[1])
    finally:
        last.write_bytes(whole)
    assert state() == before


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
