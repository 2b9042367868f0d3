"""From sources to a corpus in three passes, with about 20 bytes of memory for each document.

The first cleans the text into a scratch file. The second writes the training part. The third
shows that part to the documents that were drawn, and holds out what it does not repeat.
"""

import shutil
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mrc_core.errors import MrcError
from mrc_core.files import contents_digest, locked, write_json
from mrc_core.progress import track
from mrc_core.text.cleaning import clean
from mrc_core.text.normalize import normalize
from mrc_core.text.sentences import split_sentences
from mrc_core.training.corpus import selection
from mrc_core.training.corpus.near_copies import NearCopies
from mrc_core.training.corpus.settings import CorpusSettings
from mrc_core.training.corpus.sources import files_of, read_source
from mrc_core.training.corpus.store import (
    FORMAT_VERSION,
    MANIFEST,
    PART_FILES,
    Corpus,
    Document,
    part_sizes,
)

_COUNTS = (
    "read",
    "short",
    "duplicates",
    "mixed_out",
    "train",
    "held_out",
    "near_copies",
    "near_copy_sentences",
    "train_sentences",
    "train_characters",
    "held_out_sentences",
    "held_out_characters",
)


def source_files(settings: CorpusSettings) -> list[Path]:
    return [path for source in settings.sources for path, _ in files_of(source)]


def build_corpus(settings: CorpusSettings, folder: Path) -> Corpus:
    """A corpus of the same settings and data in `folder` is reused, and another is replaced.

    Of several processes that ask at once, one builds and the others wait for it.
    """
    _check_folder(settings, folder)
    digest = contents_digest(source_files(settings), settings.model_dump_json())
    try:
        with locked(folder / ".lock"):
            if not (folder / MANIFEST).exists() or Corpus.load(folder).digest != digest:
                _replace(settings, folder, digest)
            return Corpus.load(folder)
    except OSError as error:
        raise MrcError(f"Cannot write {folder}: {error.strerror or error}.") from error


def _check_folder(settings: CorpusSettings, folder: Path) -> None:
    for source in settings.sources:
        if folder.resolve().is_relative_to(source.path.resolve()):
            raise MrcError(f"{folder} lies in the source {source.path}; choose another output.")
    others = {path.name for path in folder.glob("[!.]*")} - {*PART_FILES.values()}
    if folder.is_file() or (others and MANIFEST not in others):
        raise MrcError(f"{folder} is not empty, and is not a corpus; choose a new output.")


def _replace(settings: CorpusSettings, folder: Path, digest: str) -> None:
    scratch = folder / ".building"
    scratch.mkdir(exist_ok=True)  # A build that was killed has left it.
    try:
        counts = Counter[str]()
        fates = _clean_and_choose(settings, scratch / "cleaned", counts)
        drawn = _write_train(scratch / "cleaned", fates, scratch / PART_FILES["train"], counts)
        _hold_out(drawn, scratch, counts)
        manifest = {
            "format_version": FORMAT_VERSION,
            "digest": digest,
            "settings": settings.model_dump(mode="json", exclude_none=True),
            "counts": {name: counts[name] for name in _COUNTS},
            "bytes": part_sizes(scratch),
        }
        (folder / MANIFEST).unlink(missing_ok=True)
        for name in PART_FILES.values():
            (scratch / name).replace(folder / name)
        write_json(folder / MANIFEST, manifest)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _sentences(text: str, settings: CorpusSettings) -> tuple[str, ...]:
    text = normalize(text).text if settings.profile == "none" else clean(text, settings.profile)
    shortest = settings.shortest_sentence or (10 if settings.profile == "paper" else 1)
    found = (" ".join(text[start:end].split()) for start, end in split_sentences(text))
    return tuple(sentence for sentence in found if len(sentence) >= shortest)


def _clean_and_choose(
    settings: CorpusSettings, cleaned: Path, counts: Counter[str]
) -> NDArray[np.uint8]:
    """Write each document that is long enough, and return the fate of each."""
    fingerprints, lengths, edges = bytearray(), array("I"), [0]
    with cleaned.open("w", encoding="utf-8") as file:
        for source in settings.sources:
            name = source.path.as_posix()
            for text, date in track(read_source(source), f"Cleaning {source.path.name}"):
                counts["read"] += 1
                sentences = _sentences(text, settings)
                if (length := len(" ".join(sentences))) < settings.shortest_text:
                    counts["short"] += 1
                    continue
                file.write(Document(sentences, date, name).to_line())
                fingerprints += selection.fingerprint(sentences, settings.seed)
                lengths.append(length)
            if len(lengths) == edges[-1]:
                raise MrcError(f"{source.path}: no text is left once it is selected and cleaned.")
            edges.append(len(lengths))

    hashes = np.frombuffer(fingerprints, "<u8")
    fates = selection.choose(hashes, np.asarray(lengths), edges, settings)
    counts["duplicates"] = int(np.count_nonzero(fates == selection.DUPLICATE))
    counts["mixed_out"] = int(np.count_nonzero(fates == selection.MIXED_OUT))
    return fates


def _write_train(
    cleaned: Path, fates: NDArray[np.uint8], train: Path, counts: Counter[str]
) -> list[Document]:
    """Returns the documents that were drawn to be held out."""
    drawn = []
    with cleaned.open(encoding="utf-8") as lines, train.open("w", encoding="utf-8") as file:
        for line, fate in zip(track(lines, "Choosing", total=len(fates)), fates.data, strict=True):
            if fate == selection.TRAIN:
                file.write(line)
            elif fate == selection.DRAWN:
                drawn.append(Document.from_line(line))
    cleaned.unlink()
    return drawn


def _hold_out(drawn: list[Document], scratch: Path, counts: Counter[str]) -> None:
    """A drawn document that is mostly near copies goes to training; the others lose theirs."""
    copies = NearCopies([document.sentences for document in drawn])

    def see(documents: Iterator[Document]) -> None:
        copies.see(s for document in documents for s in _counted(document, "train", counts))

    train = scratch / PART_FILES["train"]
    with train.open(encoding="utf-8") as file:
        see(map(Document.from_line, track(file, "Finding near copies")))
    held = dict(enumerate(drawn))
    with train.open("a", encoding="utf-8") as file:
        while True:  # A document that goes back may be what another one copies.
            flags = copies.copied()
            back = [held.pop(i) for i in list(held) if _is_mostly(held[i].sentences, flags[i])]
            if not back:
                break
            counts["near_copies"] += len(back)
            file.writelines(document.to_line() for document in back)
            see(iter(back))
    if not counts["train"]:
        raise MrcError("No text is left to train on; give more text, or hold out less.")
    with (scratch / PART_FILES["held_out"]).open("w", encoding="utf-8") as file:
        for i, document in held.items():
            own = tuple(compress(document.sentences, (not flag for flag in flags[i])))
            counts["near_copy_sentences"] += sum(flags[i])
            kept = Document(own, document.date, document.source)
            _counted(kept, "held_out", counts)
            file.write(kept.to_line())


def _is_mostly(sentences: tuple[str, ...], copied: list[bool]) -> bool:
    return 2 * sum(map(len, compress(sentences, copied))) > sum(map(len, sentences))


def _counted(document: Document, part: str, counts: Counter[str]) -> tuple[str, ...]:
    counts[part] += 1
    counts[f"{part}_sentences"] += len(document.sentences)
    counts[f"{part}_characters"] += sum(map(len, document.sentences))
    return document.sentences
