"""The bundled model's network: dilated convolutions over tokens and what is known of names."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag, pad

from .embedding import EntryEmbedding, vary_case
from .linear import Linear, training_precision

# For each token: the entry of that word, and of the longest names that start at it, end at it and
# run through it.
MATCH_KINDS = 4
MATCH_WIDTH = 32
# Rows for a token's letter case, its number of pieces, and the whitespace before and after it.
SHAPE_KINDS = 4
SHAPE_VALUES = 4
DILATIONS = (1, 2, 4, 1)


def neighbour_rows(lengths: Tensor, dilations: Tensor) -> Tensor:
    """For each dilation and token: the rows that far to its left, at it, and to its right.

    Sentences lie end to end. Past a sentence's edge, the row is the one after the last token.
    """
    closings = lengths.cumsum(0)
    sentence = torch.repeat_interleave(lengths)
    rows = torch.arange(len(sentence), device=lengths.device)[:, None]
    rows = rows + dilations[:, None, None] * torch.arange(-1, 2, device=lengths.device)
    outside = (rows < (closings - lengths)[sentence, None]) | (rows >= closings[sentence, None])
    return rows.masked_fill_(outside, len(sentence))


class ContextBlock(nn.Module):
    """A convolution of width 3 as one matrix product, so that sentences need no padding."""

    def __init__(self, *, input_width: int, width: int) -> None:
        super().__init__()
        self.linear = Linear(3 * input_width, width)

    def forward(self, states: Tensor, neighbours: Tensor) -> Tensor:
        return self.linear(embedding(neighbours, pad(states, (0, 0, 0, 1))).flatten(1)).relu_()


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
        self.input = Linear(embedding_width + MATCH_KINDS * MATCH_WIDTH, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth + 1))
        self.blocks = nn.ModuleList(
            ContextBlock(input_width=width, width=width) for _ in range(depth)
        )
        self.sentence = nn.Linear(width, width)
        nn.init.zeros_(self.sentence.weight)
        self.dropout = dropout
        dilations = [DILATIONS[layer % len(DILATIONS)] for layer in range(depth)]
        self.register_buffer("dilations", torch.tensor(dilations), persistent=False)
        self.register_buffer("kinds", torch.arange(SHAPE_KINDS) * SHAPE_VALUES, persistent=False)

    def forward(
        self,
        pieces: Tensor,
        token_starts: Tensor,
        shapes: Tensor,
        features: Tensor,
        weights: Tensor,
        lengths: Tensor,
    ) -> Tensor:
        """`token_starts` counts pieces. `features` and `weights` have a row for each match."""
        words = embedding_bag(pieces, self.table, token_starts)
        if self.training:
            shapes = torch.cat([vary_case(shapes[:, 0], lengths)[:, None], shapes[:, 1:]], dim=1)
            # Hiding whole words makes the model read the context, as it must for a new name.
            words = words * (torch.rand_like(words[:, :1]) >= self.dropout / 2)
        known = self.matches(features, weights).view(len(words), -1)
        neighbours = neighbour_rows(lengths, self.dilations)  # type: ignore[arg-type]
        with training_precision(self):
            states = self.input(self._drop(torch.cat([words, known], dim=1)))
            states = states + embedding_bag(shapes + self.kinds, self.shapes, mode="sum")  # type: ignore[operator]
            for layer, (norm, block) in enumerate(zip(self.norms, self.blocks, strict=False)):
                normal = norm(states)
                states = states + self._drop(block(normal, neighbours[layer]))
                if layer == (len(self.blocks) - 1) // 2:
                    rows = neighbours[0, :, 1]
                    means = embedding_bag(rows, normal, lengths.cumsum(0) - lengths)
                    states = states + embedding(
                        torch.repeat_interleave(lengths), self.sentence(means)
                    )
        return self.norms[-1](states)

    def _drop(self, values: Tensor) -> Tensor:
        """Dropout with masks drawn from a small pool: on a CPU, drawing all is the slowest step."""
        if not (self.training and self.dropout):
            return values
        pool = nn.functional.dropout(torch.ones_like(values[:257]), self.dropout)
        return values * pool[torch.randint(len(pool), (len(values),), device=values.device)]
