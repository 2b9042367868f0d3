"""`mrc statutes`: the user's copy of the statutes, and the default index made from it."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import httpx

from mrc_core.errors import MrcError, first_line
from mrc_core.files import locked, read_text, write_text
from mrc_core.law.passage import law_key
from mrc_core.law.statute_checks import doubt
from mrc_core.law.statute_markdown import parse_statute, read_statutes, statute_files
from mrc_core.law.statutes import Statute
from mrc_core.paths import home_dir, resource, statutes_dir
from mrc_core.progress import note, track
from mrc_core.search.index import Index, default_index_dir

SOURCE_URL = "https://raw.githubusercontent.com/legalize-kr/legalize-kr/main/kr"

_LARGEST_LAW = 20 * 2**20
# A rule's file is named after who issues it, and is renamed when that changes. Newest first.
_ORDINANCES = ("총리령", "산업통상부령", "산업통상자원부령", "산업자원부령")

Warn = Callable[[str], None]


@dataclass(frozen=True, slots=True)
class _File:
    statute: Statute
    text: str
    path: Path | None = None


def law_paths() -> list[str]:
    """The laws that are downloaded, as paths in the legalize-kr repository."""
    return resource("assets", "statutes.txt").read_text("utf-8").splitlines()


def update_statutes(
    folders: Sequence[Path] = (), *, url: str = SOURCE_URL, force: bool = False, warn: Warn = note
) -> Index:
    """Add and update laws, from the download or from `folders`, and rebuild the default index.

    A law that cannot be had, or without `force` looks damaged, keeps its installed copy, and
    `warn` is told why.
    """
    with locked(home_dir() / ".lock"):
        if folders:
            read_statutes(*folders)  # Refuses a broken file, or a folder without laws.
        arrived = _by_law(_read(folders, warn) if folders else _download(url, warn))
        library = _by_law(_read([statutes_dir()], warn))
        for law, files in arrived.items():
            installed = [file.statute for file in library[law]]
            newest = max((file.statute for file in files), key=lambda s: s.effective_date)
            if not force and (reason := doubt(newest, installed)):
                warn(f"{newest.law} is not updated: {reason}. `mrc statutes --force` takes it.")
            else:
                library[law] = _install(files, library[law])
        statutes = sorted(
            (file.statute for files in library.values() for file in files), key=lambda s: s.source
        )
        index = Index.build([p for s in statutes for p in s.passages()], with_handbook=True)
        index.save(default_index_dir())
    return index


def _by_law(files: Iterable[_File]) -> dict[str, list[_File]]:
    """A law may have several files, for versions of different dates."""
    laws = defaultdict(list)
    for file in files:
        laws[law_key(file.statute.law)].append(file)
    return laws


def _install(files: Sequence[_File], old: Sequence[_File]) -> list[_File]:
    """A law's old files go only once its new ones are written. No other file is written over."""
    own = {file.path for file in old if file.path}
    written = []
    for file in files:
        name = file.statute.source
        numbered = (f"{name.removesuffix('.md')}-{number}.md" for number in itertools.count(2))
        for source in itertools.chain([name], numbered):
            if (path := statutes_dir() / source) in own or not path.exists():
                break
        write_text(path, file.text)
        own.discard(path)
        written.append(_File(replace(file.statute, source=source), file.text, path))
    for path in own:
        path.unlink()
    return written


def _read(folders: Sequence[Path], warn: Warn) -> Iterator[_File]:
    for path, source in itertools.chain.from_iterable(map(statute_files, folders)):
        try:
            if statute := parse_statute(text := read_text(path), source):
                yield _File(statute, text, path)
        except MrcError as error:
            warn(f"{error} It is left out of the index: mend or delete {path}.")


def _download(url: str, warn: Warn) -> list[_File]:
    files, failures = [], {}
    with httpx.Client(timeout=30, follow_redirects=True) as client:
        for name in track(law_paths(), "Downloading"):
            try:
                files.append(_fetch(client, url, PurePosixPath(name)))
            except (httpx.HTTPError, httpx.InvalidURL, MrcError) as error:
                failures[name] = first_line(error)
                if not files and isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                    break  # No network: the others would each wait as long.
    for name, reason in failures.items():
        if not files:
            raise MrcError(f"Could not download {name} ({reason}). The index is unchanged.")
        warn(f"Could not download {name} ({reason}). Any earlier copy is kept.")
    return files


def _fetch(client: httpx.Client, url: str, listed: PurePosixPath) -> _File:
    for stem in _ORDINANCES if listed.stem in _ORDINANCES else [listed.stem]:
        name = str(listed.with_stem(stem))
        with client.stream("GET", f"{url.rstrip('/')}/{quote(name)}") as reply:
            if reply.status_code == httpx.codes.NOT_FOUND:
                continue
            text = ""
            for block in reply.raise_for_status().iter_text():
                if len(text := text + block) > _LARGEST_LAW:
                    raise MrcError("it is far too large for a law")
        if not (statute := parse_statute(text := text.removeprefix("\ufeff"), name)):
            raise MrcError("the reply is not a law")
        return _File(statute, text)
    raise MrcError("HTTP 404")
