"""Fitting the few weights that choose among candidates, or give a confidence."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

Choice = tuple[
    NDArray[np.float32], NDArray[np.bool_]
]  # (candidates, features), and the right ones.


def fit_softmax(choices: Sequence[Choice], *, penalty: float = 1e-3) -> list[float]:
    """The weights with which a softmax over each choice's candidates favours the right ones."""
    kept = [(features, right) for features, right in choices if right.any()]

    def padded(arrays: Sequence[np.ndarray]) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence(
            list(map(torch.from_numpy, arrays)), batch_first=True
        )

    features = padded(
        [features for features, _ in kept]
    ).double()  # (choices, candidates, features)
    right = padded([right for _, right in kept])
    present = padded([np.ones_like(right) for _, right in kept])
    scale = features[present].std(dim=0).nan_to_num(1).clamp(min=1e-3)
    features /= scale
    weights = torch.zeros(len(scale), dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = features @ weights
        chosen, everything = (logits.masked_fill(~m, -1e9).logsumexp(1) for m in (right, present))
        value = (everything - chosen).mean() + penalty * weights.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    return [round(weight, 5) for weight in (weights.detach() / scale).tolist()]
