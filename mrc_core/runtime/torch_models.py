"""Loading a checkpoint into PyTorch, for training, export and the PyTorch back end."""

import warnings
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file

from mrc_core.errors import MrcError, first_line
from mrc_core.runtime.checkpoint import ADAPTER_WEIGHTS, Checkpoint


def load_pretrained(
    auto_class: Any, checkpoint: Checkpoint, **options: Any
) -> tuple[Any, set[str]]:
    """The checkpoint's base as `auto_class`, and the names of the weights that it lacks."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, report = auto_class.from_pretrained(
            checkpoint.base,
            use_safetensors=True,
            trust_remote_code=False,
            use_kernels=False,  # On a GPU it would download code from the hub, and run it.
            output_loading_info=True,
            **({"dtype": torch.float32} | options),
        )
    except Exception as error:  # From transformers, safetensors or torch.
        if "trust_remote_code" in str(error):
            raise MrcError(f"{checkpoint.name} needs its own code, which is never run.") from error
        if "ignore_mismatched_sizes" in str(error):
            raise MrcError(f"The weights of {checkpoint.name} do not fit its config.") from error
        raise MrcError(f"Cannot load {checkpoint.name}: {first_line(error)}") from error
    return model, set(report["missing_keys"])


def load_merged(auto_class: Any, checkpoint: Checkpoint, **options: Any) -> tuple[Any, set[str]]:
    """As `load_pretrained`, with the checkpoint's adapter folded into the weights."""
    if auto_class is transformers.AutoModelForQuestionAnswering:
        options["num_labels"] = 2  # A start and an end, also where the base was a classifier.
    model, missing = load_pretrained(auto_class, checkpoint, **options)
    if checkpoint.adapter is None:
        return model, missing
    merged, given, misfits = attach_adapter(model, checkpoint, merge=True)
    if lora := [name for name in misfits if ".lora_" in name]:
        raise MrcError(f"{checkpoint.name} does not fit its base and config: see {min(lora)}.")
    own = {name.removeprefix("base_model.model.") for name in given}
    return merged, missing - own


def attach_adapter(
    model: Any, checkpoint: Checkpoint, *, merge: bool = False
) -> tuple[Any, set[str], set[str]]:
    """The model, the names of the adapter's weights, and those that it lacks or has extra."""
    from peft import PeftModel, get_peft_model_state_dict

    given = set(adapter_weights(checkpoint))
    try:
        with warnings.catch_warnings(action="ignore"):  # PEFT only warns of weights that it lacks.
            adapted = PeftModel.from_pretrained(model, checkpoint.adapter, torch_device="cpu")
        wanted = get_peft_model_state_dict(adapted, save_embedding_layers=False)
        return adapted.merge_and_unload() if merge else adapted, given, given ^ set(wanted)
    except Exception as error:
        raise MrcError(f"Cannot load {checkpoint.name}: {first_line(error)}") from error


def adapter_weights(checkpoint: Checkpoint) -> dict[str, torch.Tensor]:
    try:
        return load_file(checkpoint.folder / ADAPTER_WEIGHTS)
    except (SafetensorError, OSError) as error:
        raise MrcError(f"Cannot load {checkpoint.name}: {first_line(error)}") from error


def load_trained(auto_class: Any, checkpoint: Checkpoint) -> Any:
    """As `load_merged`, for running the model: none of the weights that it uses may be random."""
    model, missing = load_merged(auto_class, checkpoint)
    if any("qa_outputs" in name for name in missing):
        raise no_head(checkpoint)
    # A bare encoder's pooler is never run.
    if missing := {name for name in missing if not name.startswith("pooler.")}:
        raise MrcError(f"{checkpoint.name} lacks some of its weights, such as {min(missing)}.")
    return model.eval()


def no_head(checkpoint: Checkpoint) -> MrcError:
    return MrcError(
        f"{checkpoint.name} has no trained question-answering head. "
        "Use an extractive QA checkpoint, or train one with `mrc train`."
    )
