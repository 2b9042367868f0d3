"""Saving and restoring a run's weights and optimizer. Safetensors only: nothing is pickled."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from mrc_core.errors import MrcError, first_line
from mrc_core.files import check_format, replacing

FORMAT_VERSION = 1


def trainable(model: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
    return {name: p for name, p in model.named_parameters() if p.requires_grad}


def save_state(
    path: Path,
    model: torch.nn.Module,
    optimizer: torch.optim.Optimizer | None,
    facts: dict[str, Any],
) -> None:
    tensors = {f"weight/{name}": p.detach() for name, p in trainable(model).items()}
    for index, state in (optimizer.state_dict()["state"] if optimizer else {}).items():
        tensors |= {f"optimizer/{index}/{key}": value for key, value in state.items()}
    metadata = {"facts": json.dumps({"format_version": FORMAT_VERSION, **facts})}
    save_tensors(path, tensors, metadata)


def save_tensors(path: Path, tensors: dict[str, torch.Tensor], metadata: dict[str, str]) -> None:
    with replacing(path) as temporary:
        try:
            save_file({k: t.cpu().contiguous() for k, t in tensors.items()}, temporary, metadata)
        except SafetensorError as error:  # As for a full disk.
            raise MrcError(f"Cannot write {path}: {first_line(error)}") from error


def read_facts(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, "pt") as file:
            facts = dict(json.loads(file.metadata()["facts"]))
    except (SafetensorError, OSError, ValueError, KeyError, TypeError) as error:
        raise MrcError(
            f"{path} is damaged or missing; delete {path.parent} to train from the start."
        ) from error
    check_format(facts.pop("format_version", None), FORMAT_VERSION, str(path))
    return facts


def load_state(
    path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer | None
) -> dict[str, Any]:
    facts = read_facts(path)
    tensors = load_file(path)
    saved = {key: t.shape for key, t in tensors.items() if key.startswith("weight/")}
    if saved != {f"weight/{name}": p.shape for name, p in trainable(model).items()}:
        raise MrcError(
            f"{path} does not fit the base, which has changed; choose a new output with -o."
        )
    with torch.no_grad():
        for name, parameter in trainable(model).items():
            parameter.copy_(tensors[f"weight/{name}"])
    if optimizer:
        state: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, value in tensors.items():
            if key.startswith("optimizer/"):
                _, index, name = key.split("/")
                state[int(index)][name] = value.clone()
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return facts
