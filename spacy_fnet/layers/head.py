"""Label embeddings: the head that every encoder shares."""

from typing import Any

import torch
from torch import Tensor, nn

from ..taxonomy.tree import TypeTree
from .losses.softmax import end_log_probabilities

# A correction reaches the mentions whose vectors have at least this cosine with its own.
CORRECTION_REACH = 0.6
_TINY = 1e-12


class LabelHead(nn.Module):
    """score(mention, type) = (mention U) · V[type] + bias[type] (Abhishek et al., 2017).

    With a `joint_width` of 0 there is no U. The paper has no biases: without `learn_bias` they
    stay at 0, except to hold back a type that was added later. `source` has the sizes of a
    `SourceHead`, and `corrections` is the number of corrected mentions. Both add to the scores.
    """

    def __init__(
        self,
        *,
        input_width: int,
        joint_width: int,
        types: int,
        learn_bias: bool,
        dropout: float,
        source: dict[str, Any] | None = None,
        corrections: int = 0,
    ) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.project = (
            nn.Linear(input_width, joint_width, bias=False) if joint_width else nn.Identity()
        )
        width = joint_width or input_width
        self.embeddings = nn.Parameter(torch.randn(types, width) * 0.1 / width**0.5)
        self.bias = nn.Parameter(torch.zeros(types), requires_grad=learn_bias)
        self.source = SourceHead(types=types, **source) if source else None
        self.corrections = Corrections(types, corrections, input_width) if corrections else None

    def forward(self, mentions: Tensor) -> Tensor:
        seen = self.dropout(mentions) if self.training else mentions
        scores = nn.functional.linear(self.project.forward(seen), self.embeddings, self.bias)
        if self.source is not None:
            scores = self.source(seen, scores)
        return scores if self.corrections is None else scores + self.corrections(mentions)

    def by_type(self) -> dict[str, Tensor]:
        """The tensors that have a row for each type."""
        names = ("embeddings", "bias", "source.passing", "source.stopping", "corrections.weights")
        tensors = self.state_dict(keep_vars=True)
        return {name: tensors[name] for name in names if name in tensors}


class SourceHead(nn.Module):
    """An earlier head, frozen, whose types' probabilities are shared out among the new types.

    `passing[type, source type]` is the share that goes to a type or below it, and `stopping` the
    share that it competes with: what stops at its parent or, for the `tops` top-level types, what
    fits no type at all. `words` describe the source types, for matching later types to them.
    """

    passing: Tensor
    stopping: Tensor

    def __init__(
        self, *, types: int, tops: int, head: dict[str, Any], words: list[Any], stops: list[str]
    ) -> None:
        super().__init__()
        self.tops, self.words = tops, words
        self.tree = TypeTree((row[0] for row in words), stops=stops)
        self.head = LabelHead(**head, learn_bias=False, dropout=0.0).requires_grad_(False)
        for name in ("passing", "stopping"):
            self.register_buffer(name, torch.zeros(types, len(self.tree)))

    def probabilities(self, mentions: Tensor) -> Tensor:
        """That each mention's path ends at each source type."""
        can_stop = torch.as_tensor(self.tree.can_stop, device=mentions.device)
        return end_log_probabilities(self.head(mentions), self.tree).exp() * can_stop

    def forward(self, mentions: Tensor, learned: Tensor) -> Tensor:
        """`learned` plus the log-odds of each type against stopping.

        Training shows only mentions that fit, so `learned` has no say in whether one does.
        """
        ends = self.probabilities(mentions)
        prior = (ends @ self.passing.T + _TINY).log() - (ends @ self.stopping.T + _TINY).log()
        tops, rest = (prior + learned).tensor_split([self.tops], dim=1)
        tops = tops.log_softmax(dim=1) + prior[:, : self.tops].logsumexp(dim=1, keepdim=True)
        return torch.cat([tops, rest], dim=1)


class Corrections(nn.Module):
    """A radial basis function round each corrected mention, so that no other answer changes."""

    vectors: Tensor

    def __init__(self, types: int, count: int, width: int) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.zeros(count, width))
        self.weights = nn.Parameter(torch.zeros(types, count))

    def forward(self, mentions: Tensor) -> Tensor:
        cosines = nn.functional.normalize(mentions, dim=1) @ self.vectors.T
        nearness = ((cosines - CORRECTION_REACH) / (1 - CORRECTION_REACH)).relu().square()
        return nearness @ self.weights.T
