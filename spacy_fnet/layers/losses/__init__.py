"""Losses over a batch of scores: a row for each mention, a column for each type."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

from torch import Tensor

from ...taxonomy.tree import TypeTree


@dataclass
class Targets:
    tree: TypeTree
    gold: Tensor  # every gold type, with ancestors
    ends: Tensor  # the deepest gold types
    noisy: Tensor  # for each mention: perhaps only one of its paths is right
    partial: Tensor  # for each mention: it comes from partly marked text
    teacher: Tensor  # a teacher's probability that the path ends at each type, or a row of zeros
    temperature: Tensor  # for each mention: by how much the teacher's row was softened


class Loss(Protocol):
    # Whether a score above 0 means that the type applies, whatever its siblings score.
    independent: ClassVar[bool]
    reads_soft_labels: ClassVar[bool]
    # The logits that one unit of score is worth.
    scale: ClassVar[float]

    def __call__(self, scores: Tensor, targets: Targets) -> Tensor:
        """One loss for each mention."""
        ...
