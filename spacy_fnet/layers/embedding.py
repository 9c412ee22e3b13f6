"""What the encoders' first layers share: letter case, pretrained tables and the name memory."""

import torch
from torch import Tensor, nn

UNCASED, LOWER, TITLE, UPPER = range(4)
# Shares of training sentences shown in lower case, in capitals, and as an American headline.
LOWER_SHARE = 0.08
UPPER_SHARE = 0.03
TITLE_SHARE = 0.04
# A memory's own types are numbered below this, and its levels of prominence from there on.
MEMORY_TYPES = 224
MEMORY_FEATURES = 256


class EntryEmbedding(nn.Module):
    """A name's entry in the memory, as the weighted sum of its types' and its level's vectors."""

    def __init__(self, *, width: int) -> None:
        super().__init__()
        vectors = torch.randn(MEMORY_FEATURES, width) * 0.4
        # Most tokens have the same level, and a large input that they all share slows learning.
        vectors[MEMORY_TYPES:] *= 0.1
        self.vectors = nn.Parameter(vectors)

    def forward(self, features: Tensor, weights: Tensor) -> Tensor:
        return row_sums(self.vectors, features, weights)


def bag_sums(table: Tensor, rows: Tensor, starts: Tensor, weights: Tensor | None) -> Tensor:
    """`embedding_bag`, without its checks and, in prediction, its notes for a backward pass."""
    table = table if torch.is_grad_enabled() else table.detach()
    return torch.embedding_bag(table, rows, starts, False, 0, False, weights)[0]


def row_sums(table: Tensor, rows: Tensor, weights: Tensor | None = None) -> Tensor:
    """`bag_sums` with a bag for each row of `rows`."""
    starts = torch.arange(0, rows.numel(), rows.shape[1], device=rows.device)
    return bag_sums(table, rows.ravel(), starts, None if weights is None else weights.ravel())


def vary_case(cases: Tensor, lengths: Tensor) -> Tensor:
    draw = torch.rand(len(lengths), device=cases.device)
    draw = draw.repeat_interleave(lengths, output_size=len(cases))
    varied = torch.where(
        draw < LOWER_SHARE, LOWER, torch.where(draw > 1 - UPPER_SHARE, UPPER, cases)
    )
    # A headline leaves a few short words in lower case.
    headline = ((draw - 0.5).abs() < TITLE_SHARE / 2) & (torch.rand_like(draw) < 0.85)
    varied = torch.where(headline & (cases == LOWER), TITLE, varied)
    return torch.where(cases == UNCASED, cases, varied)


def reduce_table(table: Tensor, width: int) -> Tensor:
    """A pretrained embedding table on its first principal components, in rows of equal length."""
    centred = table.float() - table.float().mean(dim=0)
    _, directions = torch.linalg.eigh(centred.T @ centred)
    reduced = centred @ directions.flip(1)[:, :width]
    return nn.functional.normalize(reduced, dim=1) * 0.4 * width**0.5
