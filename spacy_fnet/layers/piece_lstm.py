"""A BiLSTM over word pieces."""

import torch
from torch import Tensor, nn

from .embedding import vary_case
from .recurrent import BiLSTM


class PieceLSTM(nn.Module):
    """A token's state is the mean, over its pieces, of their embeddings and BiLSTM states."""

    def __init__(
        self, *, rows: int, embedding_width: int, width: int, depth: int, dropout: float
    ) -> None:
        super().__init__()
        self.output_width = embedding_width + 2 * width
        # Left unset: drawing millions of values would be most of the time that loading takes.
        self.table = nn.Parameter(torch.empty(rows, embedding_width))
        self.cases = nn.Parameter(torch.randn(4, embedding_width) * 0.1)
        self.lstms = nn.ModuleList(
            BiLSTM(input_width=2 * width if layer else embedding_width, width=width)
            for layer in range(depth)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, pieces: Tensor, cases: Tensor, token_starts: Tensor, lengths: Tensor
    ) -> Tensor:
        """`token_starts` and the sentences' `lengths` count pieces."""
        embedded = nn.functional.embedding(pieces, self.table)
        if self.training:
            cases = vary_case(cases, lengths)
            # Hiding whole pieces makes the model read the context, as it must for a new name.
            embedded = embedded * (torch.rand_like(embedded[:, :1]) >= self.dropout.p / 3)
        states = embedded = self.dropout(embedded + nn.functional.embedding(cases, self.cases))
        for layer, lstm in enumerate(self.lstms):
            output = self.dropout(lstm(states, lengths))
            states = states + output if layer else output
        rows = torch.arange(len(pieces), device=pieces.device)
        return nn.functional.embedding_bag(rows, torch.cat([embedded, states], 1), token_starts)
