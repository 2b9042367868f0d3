"""Running a model with PyTorch: on a GPU, in fp32 for reference, and for any architecture."""

import threading
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file

from mrc_core.errors import MrcError, first_line
from mrc_core.reader.decode import Logits
from mrc_core.reader.windows import Window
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
    model, missing = load_pretrained(auto_class, checkpoint, **options)
    if checkpoint.adapter is None:
        return model, missing
    from peft import PeftModel, get_peft_model_state_dict

    given = adapter_weights(checkpoint)
    try:
        with warnings.catch_warnings(action="ignore"):  # PEFT only warns of weights that it lacks.
            adapted = PeftModel.from_pretrained(model, checkpoint.adapter, torch_device="cpu")
        wanted = get_peft_model_state_dict(adapted, save_embedding_layers=False)
        merged = adapted.merge_and_unload()
    except Exception as error:
        raise MrcError(f"Cannot load {checkpoint.name}: {first_line(error)}") from error
    if misfits := [name for name in wanted.keys() ^ given.keys() if ".lora_" in name]:
        raise MrcError(f"{checkpoint.name} does not fit its base and config: see {min(misfits)}.")
    return merged, missing - {name.removeprefix("base_model.model.") for name in given}


def adapter_weights(checkpoint: Checkpoint) -> dict[str, torch.Tensor]:
    try:
        return load_file(checkpoint.folder / ADAPTER_WEIGHTS)
    except (SafetensorError, OSError) as error:
        raise MrcError(f"Cannot load {checkpoint.name}: {first_line(error)}") from error


def no_head(checkpoint: Checkpoint) -> MrcError:
    return MrcError(
        f"{checkpoint.name} has no trained question-answering head. "
        "Use an extractive QA checkpoint, or train one with `mrc train`."
    )


def model_inputs(model: Any, windows: Sequence[Window]) -> dict[str, torch.Tensor]:
    """Padded tensors, each of shape (windows, longest window)."""
    longest = max(len(window.ids) for window in windows)

    def padded(rows: Iterator[tuple[int, ...]], fill: int) -> torch.Tensor:
        return torch.tensor([[*row, *[fill] * (longest - len(row))] for row in rows])

    inputs = {
        "input_ids": padded((w.ids for w in windows), model.config.pad_token_id or 0),
        "attention_mask": padded(((1,) * len(w.ids) for w in windows), 0),
    }
    if getattr(model.config, "type_vocab_size", 0) > 1:
        inputs["token_type_ids"] = padded((w.type_ids for w in windows), 0)
    device = next(model.parameters()).device
    return {name: tensor.to(device) for name, tensor in inputs.items()}


class TorchBackend:
    """Runs windows of like length together, up to `batch_tokens` at a time."""

    def __init__(self, model: Any, *, batch_tokens: int = 2_048) -> None:
        self.model = model
        self._batch_tokens = batch_tokens
        self._lock = threading.Lock()

    @classmethod
    def load(cls, checkpoint: Checkpoint, *, device: str = "cpu") -> "TorchBackend":
        if device != "cpu" and not torch.cuda.is_available():
            raise MrcError("This PyTorch sees no CUDA GPU.")
        model, missing = load_merged(transformers.AutoModelForQuestionAnswering, checkpoint)
        if any("qa_outputs" in name for name in missing):
            raise no_head(checkpoint)
        if missing:
            raise MrcError(f"{checkpoint.name} lacks some of its weights, such as {min(missing)}.")
        if device == "cpu":
            # One at a time: padding moves the last digits, and a batch gains little on a CPU.
            return cls(model.eval(), batch_tokens=1)
        return cls(model.to(device, torch.float16).eval(), batch_tokens=32_768)

    def __call__(self, windows: Sequence[Window]) -> list[Logits]:
        order = sorted(range(len(windows)), key=lambda i: -len(windows[i].ids))
        results: dict[int, Logits] = {}
        while len(results) < len(order):
            size = max(1, self._batch_tokens // len(windows[order[len(results)]].ids))
            batch = order[len(results) : len(results) + size]
            with self._lock, torch.no_grad():
                output = self.model(**model_inputs(self.model, [windows[i] for i in batch]))
            logits = torch.stack([output.start_logits, output.end_logits], -1).float().cpu().numpy()
            results |= {i: row[: len(windows[i].ids)] for i, row in zip(batch, logits, strict=True)}
        return [results[i] for i in range(len(windows))]
