"""Where label embeddings start: from those already learned, or fitted to a few mentions."""

import numpy as np
import torch

from ..taxonomy.tree import TypeTree
from .torch_layer import shim_of
from .typer import Typer

RIDGE = 1.0


def rebuild_head(model: Typer, tree: TypeTree, previous: TypeTree | None) -> list[int]:
    """Give the head a row for each type, and return the columns of the new ones.

    Shared types keep their rows. A new type starts just below the mean of its known siblings, or
    below stopping if it has none, so it takes nothing from them until it is trained.
    """
    shim = shim_of(model.get_ref("head"))
    old = shim.module
    head = shim.build(input_width=model.get_ref("encoder").get_dim("nO"), types=len(tree))
    if previous is None:
        return list(range(len(tree)))
    head.project.load_state_dict(old.project.state_dict())
    rows = np.array([previous.index.get(path, -1) for path in tree.labels])
    known = rows >= 0
    with torch.no_grad():
        head.embeddings[known], head.bias[known] = (
            old.embeddings[rows[known]],
            old.bias[rows[known]],
        )
        for column in np.flatnonzero(~known):
            siblings = known & (tree.family == tree.family[column])
            head.embeddings[column] = head.embeddings[siblings].mean(0) if siblings.any() else 0
            head.bias[column] = (head.bias[siblings].mean() if siblings.any() else 0) - 2
    return np.flatnonzero(~known).tolist()
