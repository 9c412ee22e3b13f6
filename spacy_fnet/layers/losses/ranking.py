"""AFET's ranking loss (Ren et al., 2016)."""

from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Literal

import numpy as np
import torch
from torch import Tensor

from ...taxonomy.paths import lineage, with_ancestors
from ...taxonomy.tree import TypeTree
from . import Targets
from .hinge import trusted_types

Margin = Literal["constant", "hierarchy", "cooccurrence"]


@dataclass(frozen=True)
class Ranking:
    """Each trusted type must beat each other type by a margin, weighted by its rank (WARP).

    The margin is 1 / (1 + closeness). Closeness is 0 (AFET's NoCo), 1 / (1 + the distance in the
    tree) (CoH), or the mean share of each type's mentions that have the other too (the full AFET).
    """

    margin: Margin = "cooccurrence"
    independent: ClassVar[bool] = False
    reads_soft_labels: ClassVar[bool] = False
    scale: ClassVar[float] = 2.0

    def __call__(self, scores: Tensor, targets: Targets) -> Tensor:
        rows, columns = trusted_types(scores, targets).nonzero(as_tuple=True)
        margins = scores.new_tensor(margin_table(targets.tree, self.margin))[columns]
        violations = (margins - scores[rows, columns, None] + scores[rows]).relu()
        violations = violations * ~targets.gold[rows]
        rank = (violations > 0).sum(dim=1).clamp(min=1)
        harmonic = (1 / torch.arange(1, scores.shape[1] + 1, device=scores.device)).cumsum(0)
        ranked = violations.sum(dim=1) * harmonic[rank - 1] / rank
        return scores.new_zeros(len(scores)).index_add(0, rows, ranked) + _anchor(scores, targets)


def _anchor(scores: Tensor, targets: Targets) -> Tensor:
    """Ranks leave the zero free, and AFET tunes a threshold to place it. Our decoder stops at 0,
    so below a type where it may stop, gold children are held above 0 and the others below.
    """
    tree = targets.tree
    optional = torch.as_tensor(tree.family_can_stop[tree.family], device=scores.device)
    decided = optional & targets.gold[:, tree.parent] & ~targets.noisy[:, None]
    return ((0.5 - torch.where(targets.gold, scores, -scores)).relu() * decided).sum(dim=1)


@lru_cache(maxsize=4)
def margin_table(tree: TypeTree, margin: Margin) -> np.ndarray:
    closeness = np.zeros((len(tree), len(tree)))
    if margin == "hierarchy":
        paths = tree.mask([lineage(label) for label in tree.labels]).astype(np.float32)
        distance = tree.depth[:, None] + tree.depth + 2 - 2 * paths @ paths.T
        closeness = 1 / (1 + distance)
    elif margin == "cooccurrence":
        sets = tree.mask([with_ancestors(ends) for ends in tree.counts.mentions])
        together = (sets.T * np.array(list(tree.counts.mentions.values()), dtype=float)) @ sets
        share = together / np.maximum(together.diagonal(), 1)
        closeness = (share + share.T) / 2
    return 1 / (1 + closeness)
