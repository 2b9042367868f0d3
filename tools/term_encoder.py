"""Tuning the term encoder on our hints, training questions and wordings."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
import transformers

from mrc_core.law.casebook import load_casebook, wordings_of
from mrc_core.law.passage import Passage
from mrc_core.progress import track
from mrc_core.runtime.checkpoint import find_checkpoint
from mrc_core.runtime.torch_models import load_pretrained
from mrc_core.search.chunks import Chunk, split_passage
from mrc_core.search.knowledge import key_of, load_hints
from mrc_core.search.tables import searched_text
from mrc_core.search.term_encoder import TermEncoder
from mrc_core.search.terms import terms_of

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_WIDTH = 192
_BATCH = 512
_SHARPNESS = 14.0
_TERM_DROPOUT = 0.2

Bag = tuple[list[int], list[float]]


def train_encoder(passages: Sequence[Passage], *, epochs: int = 8, seed: int = 0) -> TermEncoder:
    """Start each term from the teacher's vector, then draw questions towards their passages."""
    line_terms = cache(lambda line: terms_of(line).all)
    texts = [searched_text(Chunk(p, spans)) for p in passages for spans in split_passage(p)]
    keys: list[object] = [key_of(p) for p in passages for _ in split_passage(p)]
    texts += [f"{entry.question}\n{entry.passage.text}" for entry in load_casebook()]
    keys += [entry.id for entry in load_casebook()]
    chunks = [[term for line in text.split("\n") for term in line_terms(line)] for text in texts]
    chunks_of = defaultdict(list)
    for number, key in enumerate(keys):
        chunks_of[key].append(number)
    asked: list[tuple[str, object]] = [(h.text, h.key) for h in load_hints() if h.key in chunks_of]
    asked += [(text, entry.id) for entry in load_casebook() for text in wordings_of(entry)]
    questions = [line_terms(text) for text, _ in asked]

    counts = Counter(term for terms in (*chunks, *questions) for term in set(terms))
    rarity = {term: np.log(len(chunks) + len(questions)) - np.log(n) for term, n in counts.items()}
    terms = sorted(term for term, n in counts.items() if n >= (6 if term[0] == "#" else 2))
    start = _teacher_vectors([term.lstrip("#") for term in terms], seed)
    start *= np.array([rarity[t] / 8 * (0.5 if t[0] == "#" else 1) for t in terms], np.float32)[
        :, None
    ]
    encoder = TermEncoder(terms, start)

    def closest(question: Sequence[str], numbers: list[int]) -> int:
        """A hint names a paragraph; of a long one, it means the chunk that shares most with it."""
        return max(numbers, key=lambda n: sum(rarity[t] for t in set(question) & set(chunks[n])))

    chunk_bags = [encoder.bag(chunk) for chunk in chunks]
    pairs = [
        (encoder.bag(question), closest(question, chunks_of[key]))
        for question, (_, key) in zip(questions, asked, strict=True)
    ]
    encoder.vectors = _tune(start, pairs, chunk_bags, epochs, seed)
    return encoder


def _tune(
    start: np.ndarray, pairs: list[tuple[Bag, int]], chunks: list[Bag], epochs: int, seed: int
) -> np.ndarray:
    torch.manual_seed(seed)
    shuffler = random.Random(seed)
    table = torch.nn.Parameter(torch.from_numpy(start.copy()))
    optimizer = torch.optim.Adam([table], lr=0.006, fused=True)

    def encode(bags: Sequence[Bag]) -> torch.Tensor:
        rows = torch.tensor([row for rows, _ in bags for row in rows], dtype=torch.long)
        weights = torch.tensor([weight for _, weights in bags for weight in weights])
        weights *= torch.rand(len(weights)) > _TERM_DROPOUT
        offsets = torch.tensor([0, *(len(rows) for rows, _ in bags[:-1])]).cumsum(0)
        total = torch.nn.functional.embedding_bag(
            rows, table, offsets, mode="sum", per_sample_weights=weights
        )
        return torch.nn.functional.normalize(total)

    for _ in track(range(epochs), "Tuning the encoder"):
        shuffler.shuffle(pairs)
        for first in range(0, len(pairs), _BATCH):
            questions, targets = zip(*pairs[first : first + _BATCH], strict=True)
            distinct, wanted = torch.tensor(targets).unique(return_inverse=True)
            logits = encode(questions) @ encode([chunks[n] for n in distinct.tolist()]).T
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(_SHARPNESS * logits, wanted).backward()
            optimizer.step()
    return table.detach().numpy()


def _teacher_vectors(words: list[str], seed: int) -> np.ndarray:
    """Unit vectors: half the teacher's meaning of each word, half noise that keeps words apart."""
    teacher = find_checkpoint(TEACHER)
    model, _ = load_pretrained(transformers.AutoModel, teacher)
    tokenizer = teacher.load_tokenizer()
    tokenizer.no_padding()
    by_length = defaultdict(list)
    for word in sorted(set(words)):
        ids = tokenizer.encode(word).ids
        by_length[len(ids)].append((word, ids))
    meaning: dict[str, torch.Tensor] = {}
    for group in track(by_length.values(), "Reading the teacher"):
        for first in range(0, len(group), _BATCH):
            batch, rows = zip(*group[first : first + _BATCH], strict=True)
            with torch.no_grad():
                meaning |= dict(
                    zip(batch, model(torch.tensor(rows)).last_hidden_state.mean(1), strict=True)
                )
    vectors = torch.stack([meaning[word] for word in words])
    vectors -= vectors.mean(0)
    strengths, directions = torch.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ (directions[:, -_WIDTH:] / strengths[-_WIDTH:] ** 0.25)
    noise = torch.randn(reduced.shape, generator=torch.Generator().manual_seed(seed))
    unit = torch.nn.functional.normalize
    return unit(unit(reduced) + unit(noise)).numpy()
