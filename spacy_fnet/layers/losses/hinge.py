"""The partial-label hinge loss of Abhishek, Anand and Awekar (2017)."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

from . import Targets


@dataclass(frozen=True)
class PartialHinge:
    """Other types are pushed below -1. A clean mention's own types are all pushed above 1, but
    of a noisy mention's only the best scoring one. `all_clean` is the paper's AllC.
    """

    all_clean: bool = False
    independent: ClassVar[bool] = True
    reads_soft_labels: ClassVar[bool] = False
    scale: ClassVar[float] = 2.0

    def __call__(self, scores: Tensor, targets: Targets) -> Tensor:
        pushed = targets.gold if self.all_clean else trusted_types(scores, targets)
        return ((1 - scores).relu() * pushed + (1 + scores).relu() * ~targets.gold).sum(dim=1)


def trusted_types(scores: Tensor, targets: Targets) -> Tensor:
    """All of a clean mention's types, and the best scoring one of a noisy mention's."""
    best = scores.masked_fill(~targets.gold, -torch.inf).argmax(dim=1, keepdim=True)
    only_best = torch.zeros_like(targets.gold).scatter(1, best, True)
    return torch.where(targets.noisy[:, None], only_best, targets.gold)
