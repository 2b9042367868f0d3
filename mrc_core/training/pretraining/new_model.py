"""A BERT with random weights, saved as a base like any other."""

from pathlib import Path
from typing import Any

import torch
import transformers

from mrc_core.errors import MrcError, first_line
from mrc_core.files import read_json, write_json, write_text
from mrc_core.runtime.checkpoint import load_vocabulary
from mrc_core.training.pretraining.recipe import NewModel

_HEAD_WIDTH = 64
# Only these are taken from a config file, so that it cannot name code or other weights.
_CONFIG_KEYS = (
    "attention_probs_dropout_prob",
    "hidden_act",
    "hidden_dropout_prob",
    "hidden_size",
    "initializer_range",
    "intermediate_size",
    "layer_norm_eps",
    "max_position_embeddings",
    "num_attention_heads",
    "num_hidden_layers",
    "type_vocab_size",
)


def make_config(model: NewModel) -> transformers.BertConfig:
    """All but the vocabulary's size, so that a fault shows before the corpus is read."""
    given = read_json(model.config) if model.config else {}
    if not isinstance(given, dict) or given.get("model_type", "bert") != "bert":
        raise MrcError(f"{model.config}: not the config.json of a BERT.")
    values: dict[str, Any] = {key: given[key] for key in _CONFIG_KEYS if key in given}
    if model.hidden:
        values["intermediate_size"] = 4 * model.hidden
        values["num_attention_heads"] = max(1, model.hidden // _HEAD_WIDTH)
    sizes = {
        "num_hidden_layers": model.layers,
        "hidden_size": model.hidden,
        "num_attention_heads": model.heads,
        "max_position_embeddings": model.positions,
    }
    try:
        config = transformers.BertConfig(**values | {k: v for k, v in sizes.items() if v})
        with torch.device("meta"):
            transformers.BertModel(config)
    except Exception as error:  # From transformers, the hub's type checks or torch.
        raise MrcError(f"Cannot build the [model]: {first_line(error)}") from error
    return config


def save_new_model(
    config: transformers.BertConfig, vocabulary: Path, folder: Path, *, seed: int
) -> None:
    tokenizer = load_vocabulary(vocabulary).backend
    ids = tokenizer.get_vocab()
    config.vocab_size = max(ids.values()) + 1
    config.pad_token_id = ids.get("[PAD]", 0)
    torch.manual_seed(seed)
    transformers.logging.disable_progress_bar()
    transformers.BertForPreTraining(config).save_pretrained(folder)
    write_text(folder / "tokenizer.json", tokenizer.to_str())
    cased = {"tokenizer_class": "BertTokenizer", "do_lower_case": False, "strip_accents": False}
    longest = {"model_max_length": config.max_position_embeddings}
    write_json(folder / "tokenizer_config.json", cased | longest)
