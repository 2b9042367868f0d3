"""Training a cased WordPiece vocabulary for BERT."""

import string
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from json import dumps
from pathlib import Path
from zlib import crc32

import tokenizers
from tokenizers import normalizers, pre_tokenizers
from tokenizers.implementations import BertWordPieceTokenizer

from mrc_core.errors import MrcError
from mrc_core.files import replacing
from mrc_core.progress import note, track
from mrc_core.text.analyzers import get_analyzer
from mrc_core.text.morphemes import Analyzer
from mrc_core.training.corpus.settings import VocabularySettings
from mrc_core.training.corpus.store import Corpus, Document

SPECIAL_TOKENS = {
    "pad_token": "[PAD]",
    "unk_token": "[UNK]",
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "mask_token": "[MASK]",
}
MOST_WORDS = 1_000_000  # Distinct ones. The trainer's memory grows with them.

_JOINT = "\ue000"  # Stands before a morpheme that continues a word.
_LONGEST_WORD = 100  # BERT takes a longer one for unknown.


def train_vocabulary(corpus: Corpus, settings: VocabularySettings, folder: Path) -> None:
    """Write a BERT tokenizer's files. The same corpus and settings give the same files."""
    analyzer = None if settings.analyzer == "none" else get_analyzer(settings.analyzer)
    documents = track(corpus.documents("train"), "Counting words", total=corpus.counts["train"])
    words = _bert_words(_count(sample_by_date(documents, settings.sample), analyzer))
    if not words:
        raise MrcError(f"A sample of {settings.sample:g} of the corpus has no words; take more.")
    alphabet = _alphabet(words)[: settings.size // 2]
    entries = dict.fromkeys(
        chain(SPECIAL_TOKENS.values(), sorted(alphabet), _merged(words, 2 * settings.size))
    )
    if len(entries) < settings.size:
        note(f"mrc: the text fills {len(entries):,} of the {settings.size:,} entries.")
    _write(list(islice(entries, settings.size)), folder)


def sample_by_date(documents: Iterable[Document], fraction: float) -> Iterator[Document]:
    """Every n-th document of each date, so that each date gives its share to within one."""
    seen = Counter[str]()
    for document in documents:
        # Dates start at different points, or those with few documents would all give none.
        start = crc32(document.date.encode()) / 2**32
        number = seen[document.date]
        seen[document.date] += 1
        if int(start + (number + 1) * fraction) > int(start + number * fraction):
            yield document


def _count(documents: Iterable[Document], analyzer: Analyzer | None) -> Counter[str]:
    """What stands between spaces. The rarest words are forgotten when there are too many."""
    counts = Counter[str]()
    for document in documents:
        text = " ".join(document.sentences).replace(_JOINT, "")
        if analyzer:
            text = "".join(
                (_JOINT if text[m.start - 1 : m.start].strip() else " ") + m.text
                for m in analyzer.analyze(text)
            )
        counts.update(text.split())
        if len(counts) > 3 * MOST_WORDS:
            counts = Counter(dict(counts.most_common(MOST_WORDS)))
    return counts


def _bert_words(counts: Counter[str]) -> Counter[str]:
    """Cut at punctuation and Hanja, as BERT does, and before each joint."""
    hanja = normalizers.BertNormalizer(clean_text=False, strip_accents=False, lowercase=False)
    punctuation = pre_tokenizers.BertPreTokenizer()
    words = Counter[str]()
    for spaced, count in counts.most_common(MOST_WORDS):
        for word, _ in punctuation.pre_tokenize_str(hanja.normalize_str(spaced)):
            for place, morpheme in enumerate(word.strip(_JOINT).split(_JOINT)):
                if 0 < len(morpheme) <= _LONGEST_WORD:
                    words[_JOINT + morpheme if place else morpheme] += count
    return words


def _alphabet(words: Counter[str]) -> list[str]:
    """Single characters, the commonest first. Then the spellings that the text happens to lack:
    without `##똠`, BERT would lose every word that has 똠 inside.
    """
    seen = Counter[str]()
    for word, count in words.items():
        for piece in (word[0], *(f"##{character}" for character in word[1:])):
            seen[piece] += count
    del seen[_JOINT]
    common = sorted(seen, key=lambda piece: (-seen[piece], piece))
    characters = [*string.ascii_letters, *string.digits, *(piece[-1] for piece in common)]
    inside = (f"##{c}" for c in characters if c.isalnum() and not "\u3400" <= c <= "\u9fff")
    return list(dict.fromkeys(chain(common, string.punctuation, characters, inside)))


def _merged(words: Counter[str], most: int) -> Iterator[str]:
    """Pieces of several characters, in the order in which the trainer finds them."""
    # The trainer breaks ties by ID, and numbers `##` pieces in a hash table's random order.
    # Special tokens are numbered as given.
    characters = sorted({character for word in words for character in word})
    fixed = [*characters, *(f"##{character}" for character in characters)]
    trainer = tokenizers.trainers.WordPieceTrainer(
        vocab_size=len(fixed) + most, special_tokens=fixed, show_progress=False
    )
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece())
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    repeated = (
        f"{word} " * min(left, 1_000)
        for word, count in words.items()
        for left in range(count, 0, -1_000)
    )
    tokenizer.train_from_iterator(repeated, trainer)
    ids = tokenizer.get_vocab(with_added_tokens=False)
    for piece in sorted(ids, key=ids.__getitem__)[len(fixed) :]:
        yield piece.replace(_JOINT, "##")


def _write(entries: list[str], folder: Path) -> None:
    ids = {entry: number for number, entry in enumerate(entries)}
    tokenizer = BertWordPieceTokenizer(ids, lowercase=False, strip_accents=False)
    config = {
        "tokenizer_class": "BertTokenizer",
        "do_lower_case": False,  # Lower-casing would also take Hangul apart into letters.
        "strip_accents": False,
        "tokenize_chinese_chars": True,
        **SPECIAL_TOKENS,
    }
    files = {
        "tokenizer.json": tokenizer.to_str(),  # Takes its place last.
        "vocab.txt": "\n".join(entries),
        "tokenizer_config.json": dumps(config, indent=1),
    }
    with ExitStack() as stack:  # All, or none.
        for name, text in files.items():
            stack.enter_context(replacing(folder / name)).write_bytes(f"{text}\n".encode())
