"""Finding a model's files, in a folder or on the Hugging Face Hub. Nothing here imports torch."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tokenizers

from mrc_core.errors import MrcError, first_line
from mrc_core.files import read_json, read_text, write_text
from mrc_core.paths import cache_dir, resource
from mrc_core.text.vocabulary import Vocabulary

PAPER_VOCABULARY = "google-bert/bert-base-multilingual-cased"
FAST = "fast"
SHIPPED_READERS = {None: resource("assets", "reader"), FAST: resource("assets", "reader-fast")}
ADAPTER_CONFIG = "adapter_config.json"
ADAPTER_WEIGHTS = "adapter_model.safetensors"
TOKENIZER_FILES = (
    "tokenizer*.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "*.model",
)

_SMALL_FILES = ["*.json", "vocab.txt", "merges.txt", "*.model"]
# These count positions from just past the padding token's ID.
_OFFSET_POSITIONS = ("roberta", "xlm-roberta", "xlm-roberta-xl", "camembert", "longformer", "mpnet")
# With these keys transformers would open other files than ours, or import what they name.
_REFUSED_KEYS = ("transformers_weights", "configuration_files", "quantization_config")
_KERNEL_KEYS = ("attn_implementation", "experts_implementation")
_FEWEST_POSITIONS = 16


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """Full weights in `base`, and a LoRA adapter over them if there is one."""

    name: str
    base: Path
    adapter: Path | None = None

    @property
    def folder(self) -> Path:
        """Where the model's settings are."""
        return self.adapter or self.base

    @property
    def is_shipped(self) -> bool:
        return self.folder.is_relative_to(resource("assets"))

    @property
    def is_fast(self) -> bool:
        return self.folder == SHIPPED_READERS[FAST]

    @property
    def config(self) -> dict[str, Any]:
        return _read_object(self.base / "config.json")

    @property
    def adapter_config(self) -> dict[str, Any]:
        return _read_object(self.adapter / ADAPTER_CONFIG) if self.adapter else {}

    @property
    def first_position(self) -> int:
        offset = self.config.get("model_type") in _OFFSET_POSITIONS
        return self._count("pad_token_id", 1) + 1 if offset else 0

    @property
    def positions(self) -> int:
        """The longest input that the model takes."""
        positions = self._count("max_position_embeddings", 512) - self.first_position
        if positions < _FEWEST_POSITIONS:
            raise MrcError(f"{self.name} takes {positions} tokens, too few to read a passage.")
        return positions

    @property
    def segment_types(self) -> int:
        return self._count("type_vocab_size", 2)

    def _count(self, key: str, default: int) -> int:
        value = self.config.get(key, default)
        if not isinstance(value, int):
            raise MrcError(f"{self.base / 'config.json'}: {key} must be a whole number.")
        return value

    def load_vocabulary(self) -> Vocabulary:
        """The tokenizer, for running this model."""
        tokenizer = self.load_tokenizer()
        size = tokenizer.get_vocab_size()
        if size > self._count("vocab_size", size):
            raise MrcError(f"The tokenizer of {self.name} has more tokens than its model.")
        return Vocabulary(tokenizer)

    def load_tokenizer(self) -> tokenizers.Tokenizer:
        try:
            if (self.base / "tokenizer.json").exists():
                return tokenizers.Tokenizer.from_file(str(self.base / "tokenizer.json"))
            if (self.base / "vocab.txt").exists() and not (
                self.base / "tokenizer_config.json"
            ).exists():
                return _word_piece(self.base / "vocab.txt")
            if not any(self.base.glob("vocab.*")) and not any(self.base.glob("*.model")):
                raise FileNotFoundError("it has no tokenizer.json or vocabulary file")
            from transformers import AutoTokenizer

            converted = AutoTokenizer.from_pretrained(self.base, trust_remote_code=False)
            return converted.backend_tokenizer
        except Exception as error:  # tokenizers raises a bare Exception.
            raise MrcError(
                f"Cannot load the tokenizer of {self.name}: {first_line(error)}"
            ) from error


def find_checkpoint(
    model: str | Path | None = None, *, revision: str | None = None, weights: bool = True
) -> Checkpoint:
    """A shipped reader, a folder or a hub name. The network is used only for what is missing."""
    # The user's own model in a folder named `fast` comes before ours.
    if model is None or (model == FAST and not any(Path(FAST).glob("*config.json"))):
        folder, name = SHIPPED_READERS[model and FAST], f"the {model or 'default'} reader"
    else:
        folder, name = _folder(str(model), revision, weights), str(model)
    if not (folder / ADAPTER_CONFIG).exists():
        return Checkpoint(name, _checked(folder, name, weights))
    adapter = _read_object(folder / ADAPTER_CONFIG)
    if not (folder / ADAPTER_WEIGHTS).exists():
        raise MrcError(f"{name} has no {ADAPTER_WEIGHTS}; pickled weights are never loaded.")
    base = adapter.get("base_model_name_or_path")
    # PEFT would import the module that a Megatron adapter names.
    if adapter.get("peft_type") != "LORA" or adapter.get("megatron_config"):
        raise MrcError(f"{name} is not a plain LoRA adapter, the only kind that is loaded.")
    if not base or not isinstance(base, str):
        raise MrcError(f"{name} does not name its base model in {ADAPTER_CONFIG}.")
    base_folder = _folder(base, adapter.get("revision"), weights)
    if (base_folder / ADAPTER_CONFIG).exists():
        raise MrcError(f"The base of {name} is itself an adapter; merge that one first.")
    return Checkpoint(name, _checked(base_folder, base, weights), folder)


def load_vocabulary(source: str | Path) -> Vocabulary:
    """A vocabulary from a hub name, a folder, a `tokenizer.json` or a cased `vocab.txt`."""
    _check_length(source)
    path = resource("assets", "multilingual-bert") if source == PAPER_VOCABULARY else Path(source)
    if (path / "tokenizer.json").is_file():
        path /= "tokenizer.json"
    elif (path / "vocab.txt").exists() and not any(path.glob("tokenizer*.json")):
        path /= "vocab.txt"
    if not path.is_file():
        return Vocabulary(find_checkpoint(source, weights=False).load_tokenizer())
    if path.suffix.lower() != ".json":
        return Vocabulary(_word_piece(path))
    try:
        return Vocabulary(tokenizers.Tokenizer.from_str(read_text(path)))
    except Exception as error:  # tokenizers raises a bare Exception.
        raise MrcError(f"{path}: not a tokenizer.json ({first_line(error)}).") from error


def _word_piece(path: Path) -> tokenizers.Tokenizer:
    """Cased, because BERT's lower-casing also takes Hangul apart into letters."""
    lines = re.split(r"\r\n?|\n", read_text(path).rstrip("\r\n"))
    ids = {token.strip(" \t"): number for number, token in enumerate(lines)}
    if not {"[UNK]", "[CLS]", "[SEP]"} <= ids.keys():
        raise MrcError(f"{path}: not a WordPiece vocabulary: it lacks [UNK], [CLS] or [SEP].")
    built = tokenizers.implementations.BertWordPieceTokenizer(ids, lowercase=False)
    return tokenizers.Tokenizer.from_str(built.to_str())


def _checked(folder: Path, name: str, weights: bool) -> Path:
    if not (folder / "config.json").exists():
        raise MrcError(f"{name} is not a model: it has no config.json.")
    if weights:
        _check_is_data(folder, name)
    return folder


def _check_is_data(folder: Path, name: str) -> None:
    """Refuse a model that transformers could load only by unpickling or by running its code."""
    index = folder / "model.safetensors.index.json"
    files: Any = ["model.safetensors"]
    if index.exists() and not (folder / files[0]).exists():
        shards = _read_object(index).get("weight_map")
        files = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else files
    for file in files:
        if not (file.endswith(".safetensors") and Path(file).name == file):
            raise MrcError(f"{name} keeps weights in {file}; pickled weights are never loaded.")
        if not (folder / file).exists():
            raise MrcError(f"{name} has no {file}; pickled weights are never loaded.")
    config = _read_object(folder / "config.json")
    refused = [key for key in _REFUSED_KEYS if config.get(key)]
    refused += [key for key in _KERNEL_KEYS if config.get(key) not in (None, "eager", "sdpa")]
    if refused:
        raise MrcError(
            f"{name} sets {refused[0]} in its config.json, which can load pickles or code. "
            "Only plain safetensors models are loaded."
        )


def _check_length(name: str | Path) -> None:
    """The file system would raise for it, in whichever call met it first."""
    parts = [len(os.fsencode(part)) for part in Path(name).parts]
    if max(parts, default=0) > 200 or sum(parts) + len(parts) > 900:
        raise MrcError("The model's name is too long.")


def _folder(name: str, revision: str | None, weights: bool) -> Path:
    _check_length(name)
    local = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises for an unknown user.)
    if name and local.is_dir():
        return local.resolve()
    if local.is_file():
        raise MrcError(f"{name} is a file; name the model's folder.")
    if not re.fullmatch(r"[\w][\w.-]*(/[\w.-]+)?", name, re.ASCII):
        raise MrcError(f"The model folder {name!r} does not exist.")

    # The hub's cache does not say whether a download was complete, so we note those that were.
    done = cache_dir() / "downloads" / re.sub(r"[^\w.-]", "--", f"{name}@{revision}@{weights}")
    notes = [done] if done.exists() else []
    if not weights:  # Any download of the model has its tokenizer.
        version = re.escape(revision) if revision else "[^-]+"
        pattern = f"{re.escape(name.replace('/', '--'))}--{version}--True"
        notes += [path for path in done.parent.glob("*") if re.fullmatch(pattern, path.name)]
    for path in notes:
        if _is_complete(known := Path(path.read_text("utf-8")), weights):
            return known

    import huggingface_hub

    patterns = [*_SMALL_FILES, *(["model*.safetensors", ADAPTER_WEIGHTS] if weights else [])]
    options: dict[str, Any] = {
        "revision": revision,
        "allow_patterns": patterns,
        "ignore_patterns": ["*/*"],
    }
    try:
        folder = Path(huggingface_hub.snapshot_download(name, **options))
    except Exception as error:  # The hub's errors share no base with its HTTP client's.
        raise MrcError(
            f"{name} is not a folder, and could not be downloaded from the Hugging Face Hub. "
            f"Check the name; the first use of a model needs the network ({first_line(error)})"
        ) from error
    if _is_complete(folder, weights):
        with suppress(MrcError):  # A cache that is read-only costs a look at the hub next time.
            write_text(done, str(folder))
    return folder


def _is_complete(folder: Path, weights: bool) -> bool:
    def has(*patterns: str) -> bool:  # A snapshot's files are links, which can dangle.
        return any(path.exists() for pattern in patterns for path in folder.glob(pattern))

    described = has("config.json") and has("tokenizer.json", "vocab.*", "*.model")
    return (described or has(ADAPTER_CONFIG)) and (not weights or has("*.safetensors"))


def _read_object(path: Path) -> dict[str, Any]:
    value = read_json(path)
    if not isinstance(value, dict):
        raise MrcError(f"{path}: expected a JSON object.")
    return value
