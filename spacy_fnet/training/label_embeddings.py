"""Where label embeddings start: from those already learned, or fitted to a few mentions."""

from collections.abc import Sequence

import numpy as np
import torch
from spacy.training import Example
from torch.nn.functional import binary_cross_entropy_with_logits

from ..layers.losses.softmax import end_log_probabilities
from ..models.torch_layer import shim_of
from ..models.typer import Typer
from ..taxonomy.tree import TypeTree
from .gold import Gold
from .source_types import get_shares, set_shares
from .state import TyperState

# The penalty on a row's squared length, for mentions scaled to a mean squared length of 1.
RIDGE = 0.03
# Where a score's sign has a meaning, so much of the fit goes to getting that right.
SIGN_WEIGHT = 0.3


def rebuild_head(model: Typer, tree: TypeTree, previous: TypeTree | None) -> list[int]:
    """Give the head a row for each type, and return the columns of the new ones.

    Shared types keep their rows. A new type starts just below the mean of its known siblings, or
    below stopping if it has none, so it takes nothing from them until it is trained. Under a
    source head it starts with no shares.
    """
    shim = shim_of(model.get_ref("head"))
    old, sizes = shim.module, shim.sizes if previous else {}
    sizes = {**sizes, "input_width": model.get_ref("encoder").get_dim("nO"), "types": len(tree)}
    if sizes.get("source"):
        sizes["source"] = {**sizes["source"], "tops": int((tree.depth == 0).sum())}
    head = shim.build(**sizes)
    if previous is None:
        return list(range(len(tree)))
    rows = np.array([previous.index.get(path, -1) for path in tree.labels])
    known = rows >= 0
    is_known = torch.as_tensor(known, device=shim.device)
    tables = {name: table.detach()[rows] for name, table in old.by_type().items()}
    for table in tables.values():
        table[~is_known] = 0
    head.load_state_dict(old.state_dict() | tables)
    if head.source is not None:
        shares = get_shares(old.source, previous)[rows] * known[:, None]
        set_shares(head.source, tree, shares)
        return np.flatnonzero(~known).tolist()
    with torch.no_grad():
        head.bias[~is_known] = -2
        for family in np.intersect1d(tree.family[known], tree.family[~known]):
            siblings, new = (tree.family == family) & known, (tree.family == family) & ~known
            head.embeddings[new] = head.embeddings[siblings].mean(0)
            head.bias[new] += head.bias[siblings].mean()
    return np.flatnonzero(~known).tolist()


def fit_types(
    state: TyperState,
    columns: list[int],
    examples: Sequence[Example],
    *,
    ridge: float = RIDGE,
    weight: float = 1.0,
) -> None:
    """Move the rows in `columns` by a penalised logistic regression. The others stay as they are.

    The mentions are few and every type matters, so each type's mentions weigh 1 in all or, for
    those in `columns`, `weight`.
    """
    gold, decoder, tree = Gold.read(examples), state.decoder, state.tree
    if not (columns and any(gold.types)):
        return
    shim = shim_of(state.model.get_ref("head"))
    head, targets = shim.module.eval(), gold.targets(tree, shim.device, multi_path=False)
    with torch.no_grad():
        vectors = state.model.get_ref("encoder").predict(gold.mentions)
        mentions = torch.as_tensor(vectors, device=shim.device)
        start = head(mentions) * decoder.scale
        features = head.project(mentions)
        centre = features.mean(dim=0)
        spread = (features - centre).square().sum(dim=1).mean().sqrt().clamp(min=1e-6)
        features = (features - centre) / spread
    shares = targets.ends / targets.ends.sum(dim=1, keepdim=True)
    shares = shares / shares.sum(dim=0).clamp(min=1)
    free = torch.as_tensor(columns, device=shim.device)
    shares[:, free] *= weight
    rows = features.new_zeros(len(columns), features.shape[1], requires_grad=True)
    bias = features.new_zeros(len(columns), requires_grad=True)
    solver = torch.optim.LBFGS(
        [rows, bias], max_iter=60, history_size=10, line_search_fn="strong_wolfe"
    )

    def objective() -> torch.Tensor:
        solver.zero_grad()
        logits = start.index_add(1, free, features @ rows.T + bias)
        loss = -(shares * end_log_probabilities(logits, tree)).sum()
        if decoder.independent:
            errors = binary_cross_entropy_with_logits(
                logits, targets.gold.float(), reduction="none"
            )
            loss = loss + SIGN_WEIGHT * (errors.sum(dim=1) * shares.sum(dim=1)).sum()
        loss = loss + ridge * (rows.square().sum() + bias.square().sum()) / 2
        loss.backward()
        return loss

    solver.step(objective)
    with torch.no_grad():
        head.embeddings[free] += rows / spread / decoder.scale
        head.bias[free] += (bias - rows @ centre / spread) / decoder.scale
