"""The bundled model's network: dilated convolutions over tokens and what is known of names.

Sublayers are called by `forward`: on one sentence, the cost of `__call__` shows.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from .embedding import EntryEmbedding, bag_sums, row_sums, vary_case
from .linear import BoundedLinear, bounded, spare_rows, training_precision

# For each token: the entry of that word, and of the longest names that start at it, end at it and
# run through it.
MATCH_KINDS = 4
MATCH_WIDTH = 32
# Rows for a token's letter case, its number of pieces, and the whitespace before and after it.
SHAPE_KINDS = 4
SHAPE_VALUES = 4
DILATIONS = (1, 2, 4, 1)


class SentenceRows(NamedTuple):
    """Where the tokens are, for sentences that lie end to end."""

    rows: Tensor
    sentence: Tensor  # for each token
    share: Tensor  # for each token: 1 over its sentence's length
    openings: Tensor  # for each sentence
    # By dilation, for each token: the rows that far to its left, at it, and to its right. Past a
    # sentence's edge, and in the rest of the last block, the row is the one after the last token.
    neighbours: dict[int, Tensor]


def sentence_rows(lengths: Tensor, dilations: tuple[int, ...] = DILATIONS) -> SentenceRows:
    if lengths.shape[0] == 1 and lengths.is_cpu and torch.is_inference_mode_enabled():
        return _lone_sentence_rows(int(lengths))
    return _sentence_rows(lengths, dilations)


@lru_cache(maxsize=256)
def _lone_sentence_rows(length: int) -> SentenceRows:
    return _sentence_rows(torch.tensor([length], device="cpu"), DILATIONS)


def _sentence_rows(lengths: Tensor, dilations: tuple[int, ...]) -> SentenceRows:
    sentence, openings = torch.repeat_interleave(lengths), lengths.cumsum(0) - lengths
    count = len(sentence)
    rows = torch.arange(count, device=lengths.device)
    before, sizes = rows - openings[sentence], lengths[sentence]
    neighbours = {}
    for reach in set(dilations):
        left = torch.where(before >= reach, rows - reach, count)
        right = torch.where(before + reach < sizes, rows + reach, count)
        places = torch.stack([left, rows, right], dim=1).flatten()
        neighbours[reach] = torch.constant_pad_nd(places, (0, 3 * spare_rows(count)), count)
    return SentenceRows(rows, sentence, 1 / sizes, openings, neighbours)


class ContextBlock(nn.Module):
    """A convolution of width 3 as one matrix product, so that sentences need no padding."""

    def __init__(self, *, input_width: int, width: int) -> None:
        super().__init__()
        self.linear = BoundedLinear(3 * input_width, width)

    def forward(self, states: Tensor, neighbours: Tensor) -> Tensor:
        (count, width), table = states.shape, torch.constant_pad_nd(bounded(states), (0, 0, 0, 1))
        product = self.linear.forward(table.index_select(0, neighbours).view(-1, 3 * width))
        return (product.narrow(0, 0, count) if spare_rows(count) else product).relu()


def _normalise(norm: Any, states: Tensor) -> Tensor:
    return torch.layer_norm(states, norm.normalized_shape, norm.weight, norm.bias)


class TokenCNN(nn.Module):
    """Residual dilated convolutions (Strubell et al., 2017). Halfway up, each token also gets its
    sentence's mean, which tells the topic, and a headline or chat from prose.
    """

    def __init__(
        self, *, rows: int, embedding_width: int, width: int, depth: int, dropout: float
    ) -> None:
        super().__init__()
        # Left unset: drawing millions of values would be most of the time that loading takes.
        self.table = nn.Parameter(torch.empty(rows, embedding_width))
        self.shapes = nn.Parameter(torch.randn(SHAPE_KINDS * SHAPE_VALUES, width) * 0.2)
        self.matches = EntryEmbedding(width=MATCH_WIDTH)
        self.input = BoundedLinear(embedding_width + MATCH_KINDS * MATCH_WIDTH, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth + 1))
        self.blocks = nn.ModuleList(
            ContextBlock(input_width=width, width=width) for _ in range(depth)
        )
        self.sentence = BoundedLinear(width, width)
        nn.init.zeros_(self.sentence.weight)
        self.dropout = dropout

    def forward(
        self,
        pieces: Tensor,
        token_starts: Tensor,
        piece_shares: Tensor,
        shapes: Tensor,
        features: Tensor,
        weights: Tensor,
        lengths: Tensor,
    ) -> Tensor:
        """`token_starts` counts pieces. `shapes` has each token's rows of that table, letter case
        first. `features` and `weights` have a row for each match.
        """
        words = bag_sums(self.table, pieces, token_starts, piece_shares)
        if self.training:
            shapes = torch.cat([vary_case(shapes[:, 0], lengths)[:, None], shapes[:, 1:]], dim=1)
            # Hiding whole words makes the model read the context, as it must for a new name.
            words = words * (torch.rand_like(words[:, :1]) >= self.dropout / 2)
        known = self.matches.forward(features, weights).view(words.shape[0], -1)
        layout, (*norms, last_norm) = sentence_rows(lengths), self.norms
        with training_precision(self):
            states = self.input.forward(self._drop(bounded(torch.cat([words, known], dim=1))))
            states = states + row_sums(self.shapes, shapes)
            for layer, block in enumerate(self.blocks):
                normal = _normalise(norms[layer], states)
                neighbours = layout.neighbours[DILATIONS[layer % len(DILATIONS)]]
                states = states + self._drop(block.forward(normal, neighbours))
                if layer == (len(norms) - 1) // 2:
                    states = states + self._read_sentences(normal, layout)
        return _normalise(last_norm, states)

    def _read_sentences(self, states: Tensor, layout: SentenceRows) -> Tensor:
        means = bag_sums(states, layout.rows, layout.openings, layout.share)
        return self.sentence.forward(bounded(means)).float().index_select(0, layout.sentence)

    def _drop(self, values: Tensor) -> Tensor:
        """Dropout with masks drawn from a small pool: on a CPU, drawing all is the slowest step."""
        if not (self.training and self.dropout):
            return values
        pool = nn.functional.dropout(torch.ones_like(values[:257]), self.dropout)
        return values * pool[torch.randint(len(pool), (len(values),), device=values.device)]
