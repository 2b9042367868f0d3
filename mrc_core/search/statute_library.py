"""`mrc statutes`: the user's copy of the statutes, and the default index made from it."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import filelock
import httpx

from mrc_core.errors import MrcError, first_line
from mrc_core.files import read_text
from mrc_core.law.statute_markdown import parse_statute, read_statutes, statute_files
from mrc_core.paths import home_dir, resource, statutes_dir
from mrc_core.progress import track
from mrc_core.search.index import Index, default_index_dir

SOURCE_URL = "https://raw.githubusercontent.com/legalize-kr/legalize-kr/main/kr"

_LARGEST_LAW = 20 * 2**20


def law_paths() -> list[str]:
    """The laws that are downloaded, as paths in the legalize-kr repository."""
    return resource("assets", "statutes.txt").read_text("utf-8").splitlines()


def update_statutes(folders: Sequence[Path] = (), *, url: str = SOURCE_URL) -> Index:
    """Download the laws, or copy them from `folders`, and rebuild the default index.

    Nothing changes unless every law arrives and can be read.
    """
    try:
        home_dir().mkdir(parents=True, exist_ok=True)
        with (
            filelock.FileLock(home_dir() / ".lock"),
            tempfile.TemporaryDirectory(prefix=".statutes", dir=home_dir()) as scratch,
        ):
            fresh = Path(scratch, "fresh")
            if folders:
                _copy(folders, fresh)
            else:
                _download(url, fresh)
            passages = [
                passage for statute in read_statutes(fresh) for passage in statute.passages()
            ]
            index = Index.build(passages, with_handbook=True)
            index.save(default_index_dir())
            if statutes_dir().exists():
                statutes_dir().rename(Path(scratch, "old"))
            fresh.rename(statutes_dir())
    except OSError as error:
        raise MrcError(f"Cannot write the statutes to {home_dir()}: {error.strerror}.") from error
    return index


def _copy(folders: Sequence[Path], target: Path) -> None:
    read_statutes(*folders)  # So that an error names the user's own file.
    for folder in folders:
        for path, source in statute_files(folder):
            copy = target / source
            copy = target / folder.resolve().name / source if copy.exists() else copy
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def _download(url: str, target: Path) -> None:
    with httpx.Client(timeout=30, follow_redirects=True) as client:
        for name in track(law_paths(), "Downloading"):
            path = target / name
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with (
                    client.stream("GET", f"{url.rstrip('/')}/{quote(name)}") as reply,
                    path.open("wb") as file,
                ):
                    for block in reply.raise_for_status().iter_bytes():
                        if file.tell() > _LARGEST_LAW:
                            raise MrcError("it is far too large for a law")
                        file.write(block)
                if not parse_statute(read_text(path), name):
                    raise MrcError("the reply is not a law")
            except (httpx.HTTPError, httpx.InvalidURL, MrcError) as error:
                raise MrcError(
                    f"Could not download {name} ({first_line(error)}). The index is unchanged."
                ) from error
    # The notices are not in that repository; any that came from a folder earlier are kept.
    downloaded = {statute.law for statute in read_statutes(target)}
    for path, source in statute_files(statutes_dir()):
        kept = parse_statute(read_text(path), source)
        if kept and kept.law not in downloaded and not (target / source).exists():
            (target / source).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / source)
