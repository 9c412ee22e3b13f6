"""Softmax down the tree."""

from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor

from ...taxonomy.tree import TypeTree
from . import Targets

# Finite, so that a target of 0 times it is 0.
IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class TreeSoftmax:
    """The negative log-probability of the gold path, or the cross-entropy with a teacher.

    For a noisy mention it is -log Σ P(path) P(noisy | path). The second factor lets a type that
    only ever occurs in noisy mentions explain them better than a rival that is usually clean.

    Skewed frequencies are corrected by logit adjustment (Menon et al., 2021). Partly marked text
    is always corrected to the frequencies of fully marked text, where there is some. `balance`
    goes from those frequencies, at 0, to equal ones, at 1.
    """

    balance: float = 0.0
    independent: ClassVar[bool] = False
    reads_soft_labels: ClassVar[bool] = True
    scale: ClassVar[float] = 1.0

    def __call__(self, scores: Tensor, targets: Targets) -> Tensor:
        prior, partial_skew, noisy_rate = scores.new_tensor(_log_rates(targets.tree))
        taught = targets.teacher.sum(dim=1, keepdim=True) > 0
        shift = (self.balance * prior + targets.partial[:, None] * partial_skew) * ~taught
        ends = end_log_probabilities(scores, targets.tree) / targets.temperature[:, None] + shift
        can_stop = torch.as_tensor(targets.tree.can_stop, device=scores.device)
        ends = ends - ends.masked_fill(~can_stop, IMPOSSIBLE).logsumexp(dim=1, keepdim=True)

        every_path = targets.ends / targets.ends.sum(dim=1, keepdim=True)
        cross_entropy = -(torch.where(taught, targets.teacher, every_path) * ends).sum(dim=1)
        any_path = -(ends + noisy_rate).masked_fill(~targets.ends, IMPOSSIBLE).logsumexp(dim=1)
        # The temperature undoes the shrinking of a softened row's gradient.
        return torch.where(
            targets.noisy & ~taught[:, 0], any_path, cross_entropy * targets.temperature
        )


def end_log_probabilities(scores: Tensor, tree: TypeTree) -> Tensor:
    """log P(the path ends at the type) or, where it cannot end, log P(it passes through)."""
    family, parent, family_parent, can_stop = (
        torch.as_tensor(array, device=scores.device)
        for array in (tree.family, tree.parent, tree.family_parent, tree.family_can_stop)
    )
    stop = torch.where(can_stop, 0.0, -torch.inf).to(scores).expand(len(scores), -1)
    peak = stop.scatter_reduce(1, family.expand_as(scores), scores.detach(), "amax")
    totals = (stop - peak).exp().index_add(1, family, (scores - peak[:, family]).exp()).log() + peak
    given_parent = scores - totals[:, family]

    paths = given_parent[:, tree.levels[0]]
    for level in tree.levels[1:]:
        paths = torch.cat([paths, given_parent[:, level] + paths[:, parent[level]]], dim=1)
    return paths.index_add(1, family_parent[1:], -(totals * can_stop)[:, 1:])


@lru_cache(maxsize=4)
def _log_rates(tree: TypeTree) -> np.ndarray:
    """Each type's frequency, its skew in partly marked text, and its share of noisy mentions."""
    mentions = tree.counts.mentions
    total, partial = tree.frequencies(mentions), tree.frequencies(tree.counts.partial)
    noisy = tree.frequencies({ends: count for ends, count in mentions.items() if len(ends) > 1})
    complete = total - partial if partial.sum() < total.sum() - 0.5 else total
    prior = np.log((complete + 1) / (complete + 1).sum())
    partial_prior = np.log((partial + 1) / (partial + 1).sum())
    return np.stack([prior, partial_prior - prior, np.log((noisy + 1) / (total + 1))])
