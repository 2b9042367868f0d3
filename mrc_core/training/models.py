"""Making a base ready to train, in full or with LoRA, and saving what was trained."""

import re
import shutil
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from peft import (
    LoraConfig,
    PeftModel,
    get_peft_model,
    get_peft_model_state_dict,
    set_peft_model_state_dict,
)
from safetensors import SafetensorError

from mrc_core.errors import MrcError, first_line
from mrc_core.files import read_json, write_json, write_text
from mrc_core.runtime.checkpoint import (
    ADAPTER_CONFIG,
    ADAPTER_WEIGHTS,
    SHIPPED_READERS,
    TOKENIZER_FILES,
    Checkpoint,
    find_checkpoint,
)
from mrc_core.runtime.torch_models import adapter_weights, load_merged
from mrc_core.training.fused_lora import fuse
from mrc_core.training.int8_lora import use_int8
from mrc_core.training.recipe import Lora, RunRecipe
from mrc_core.training.state import save_tensors

ADAPTER_FOLDER = "adapter"

_DROPOUTS = ("hidden_dropout_prob", "attention_probs_dropout_prob")
_DROPOUTS_OF_DISTILBERT = ("dropout", "attention_dropout", "qa_dropout")
_HEADS = ("qa_outputs", "classifier")


def load_for_training(
    auto_class: Any, base: Checkpoint, recipe: RunRecipe, accelerator: Accelerator, **options: Any
) -> Any:
    model, _ = load_base(auto_class, base, recipe, accelerator, **options)
    return ready_to_train(model, base, recipe, accelerator)


def load_base(
    auto_class: Any, base: Checkpoint, recipe: RunRecipe, accelerator: Accelerator, **options: Any
) -> tuple[Any, set[str]]:
    """The base as `auto_class`, and the names of the weights that start out random."""
    if recipe.training.dropout is not None:
        names = [name for name in (*_DROPOUTS, *_DROPOUTS_OF_DISTILBERT) if name in base.config]
        options |= dict.fromkeys(names, recipe.training.dropout)
    if _on_cpu_in_bf16(accelerator):
        options["attn_implementation"] = "eager"  # The fused kernel's backward pass is slower here.
    torch.manual_seed(recipe.seed)
    model, missing = load_merged(auto_class, base, **options)
    if lacking := [name for name in missing if ".layer." in name or "embeddings." in name]:
        raise MrcError(f"{base.name} lacks weights of its encoder, such as {min(lacking)}.")
    if base.adapter:
        model.requires_grad_(True)  # PEFT froze the weights that it merged the adapter into.
    return model, missing


def ready_to_train(
    model: Any, base: Checkpoint, recipe: RunRecipe, accelerator: Accelerator
) -> Any:
    if recipe.lora is None:
        return model

    model = _with_lora(model, recipe.lora, base)
    if _on_cpu_in_bf16(accelerator):  # Cast the frozen weights once, and not in every pass.
        for parameter in model.parameters():
            if not parameter.requires_grad:
                parameter.data = parameter.data.to(torch.bfloat16)
        fuse(model)
    if recipe.lora.int8 and accelerator.device.type == "cpu":
        use_int8(model)
    return model


def save_trained(auto_class: Any, model: Any, base: Checkpoint, recipe: RunRecipe) -> list[Path]:
    """Save a model that plain transformers loads, and for LoRA the adapter alone beside it.

    Returns the folders that hold a model.
    """
    folders = [recipe.output]
    if isinstance(model, PeftModel):
        adapter = recipe.output / ADAPTER_FOLDER
        config = model.peft_config["default"]
        local = Path(recipe.base).expanduser().is_dir()
        config.base_model_name_or_path = str(base.base) if local else recipe.base
        config.revision = None if local else base.base.name
        config.inference_mode = True
        config.save_pretrained(str(adapter))
        weights = get_peft_model_state_dict(model, save_embedding_layers=False)
        halves = {name: weight.detach().half() for name, weight in weights.items()}
        save_tensors(adapter / ADAPTER_WEIGHTS, halves, {"format": "pt"})
        # Merge into fresh fp32 weights: those in training may have been rounded to bf16.
        fresh, _ = load_merged(auto_class, base)
        model = PeftModel.from_pretrained(fresh, adapter).merge_and_unload()
        if base.adapter is None:
            folders.append(adapter)
        else:  # It would not be whole without the base's own adapter.
            shutil.rmtree(adapter)
    _copy_tokenizer(base, recipe.output)
    # A folder is a model once it has a config, so that comes last.
    draft = recipe.output / ".draft"
    try:
        model.save_pretrained(draft)
        for path in sorted(draft.glob("[!.]*"), key=lambda path: path.name == "config.json"):
            shutil.copymode(draft / "config.json", path)  # Safetensors writes private files.
            path.replace(recipe.output / path.name)
    except (SafetensorError, OSError) as error:
        raise MrcError(f"Cannot write the model to {recipe.output}: {first_line(error)}") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folders


def earlier_adapter(lora: Lora | None, base: Checkpoint) -> Checkpoint | None:
    """What `start_from` names. A run's folder stands for the adapter in it."""
    if lora is None or not lora.start_from:
        return None
    if lora.start_from == "shipped":
        return _shipped_on(base)
    inner = Path(lora.start_from, ADAPTER_FOLDER)
    earlier = find_checkpoint(inner if inner.is_dir() else lora.start_from)
    if earlier.adapter is None:
        raise MrcError(f"{earlier.name} has no adapter to start from; give it as `base`.")
    return earlier


def _shipped_on(base: Checkpoint) -> Checkpoint:
    """The adapter that was trained on this base. The other one's base is not downloaded."""
    configs = {name: read_json(folder / ADAPTER_CONFIG) for name, folder in SHIPPED_READERS.items()}
    for name, config in configs.items():
        if config["revision"] == base.base.name:  # The hub names a folder by its revision.
            return Checkpoint(f"the {name or 'default'} reader", base.base, SHIPPED_READERS[name])
    choices = (
        f"base = {config['base_model_name_or_path']!r} and revision = {config['revision']!r}"
        for config in configs.values()
    )
    raise MrcError(f"No shipped adapter fits {base.name}. Set {', or '.join(choices)}.")


def _on_cpu_in_bf16(accelerator: Accelerator) -> bool:
    return bool(accelerator.device.type == "cpu" and accelerator.mixed_precision == "bf16")


def _copy_tokenizer(base: Checkpoint, folder: Path) -> None:
    """Copied, because transformers would rebuild it, and not always as training had it."""
    for pattern in TOKENIZER_FILES:
        for path in base.base.glob(pattern):
            shutil.copyfile(path, folder / path.name)
    if not (base.base / "tokenizer.json").exists():
        write_text(folder / "tokenizer.json", base.load_tokenizer().to_str())
    if not any(base.base.glob("tokenizer*.json")):
        # A bare vocab.txt is cased for us, and transformers would take it for lower-cased.
        cased = {"tokenizer_class": "BertTokenizer", "do_lower_case": False}
        write_json(folder / "tokenizer_config.json", cased)


def _with_lora(model: Any, lora: Lora, base: Checkpoint) -> Any:
    layers = range(lora.frozen_layers, model.config.num_hidden_layers)
    if not layers:
        raise MrcError(f"lora.frozen_layers must be under {model.config.num_hidden_layers}.")
    linear = "query|key|value|dense|[qkv]_lin|out_lin|lin[12]"
    config = LoraConfig(
        r=lora.rank,
        lora_alpha=lora.alpha,
        target_modules=rf".*\.layer\.({'|'.join(map(str, layers))})\.(.*\.)?({linear})",
        modules_to_save=[name for name in _HEADS if hasattr(model, name)] or None,
    )
    if not any(re.fullmatch(str(config.target_modules), name) for name, _ in model.named_modules()):
        raise MrcError(
            f"LoRA needs a BERT, ELECTRA or RoBERTa base, not {model.config.model_type}."
        )
    model = get_peft_model(model, config)
    if earlier := earlier_adapter(lora, base):
        _continue(model, lora, base, earlier)
    return model


def _continue(model: Any, lora: Lora, base: Checkpoint, earlier: Checkpoint) -> None:
    """Another base of the same size, or another alpha, would load and silently lose it all."""
    config = earlier.adapter_config
    if earlier.base.resolve() != base.base.resolve() or base.adapter:
        revision = f" and revision = {config['revision']!r}" if config.get("revision") else ""
        raise MrcError(
            f"To start from {earlier.name}, "
            f"set base = {config['base_model_name_or_path']!r}{revision}."
        )
    weights = adapter_weights(earlier)
    layers = [int(found[1]) for name in weights if (found := re.search(r"\.layer\.(\d+)", name))]
    rank, alpha, frozen = config.get("r"), config.get("lora_alpha"), min(layers, default=0)
    if (rank, alpha, frozen) != (lora.rank, lora.alpha, lora.frozen_layers):
        raise MrcError(
            f"To start from {earlier.name}, set lora.rank = {rank}, lora.alpha = {alpha} "
            f"and lora.frozen_layers = {frozen}."
        )
    ours = get_peft_model_state_dict(model, save_embedding_layers=False)
    if {k: w.shape for k, w in weights.items()} != {k: w.shape for k, w in ours.items()}:
        raise MrcError(f"{earlier.name} adapts other layers, or has another head, than this run.")
    set_peft_model_state_dict(model, weights)
