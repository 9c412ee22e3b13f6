"""From the states of a sentence's tokens to one vector for each of its mentions."""

import torch
from torch import Tensor, nn

from .embedding import EntryEmbedding, bag_sums, row_sums
from .linear import BoundedLinear, Linear, bounded, training_precision

KEY_WIDTH = 64
MAX_DISTANCE = 8


class MentionPooler(nn.Module):
    """The mention's mean state and its sentence's, after a hidden layer's view of the mention.

    That layer reads the first, last and mean state, and what the mention attends to in its
    sentence. With a `hidden_width` of 0 there are no weights, which suits a pretrained encoder.
    With a `memory_width`, the name's entry in the memory is read by that layer and passed on too.
    `is_bounded` makes its layers `BoundedLinear`, which suits states that come from a layer norm.
    """

    def __init__(
        self,
        *,
        input_width: int,
        hidden_width: int,
        dropout: float,
        memory_width: int = 0,
        is_bounded: bool = False,
    ) -> None:
        super().__init__()
        self.output_width = hidden_width + 2 * input_width + memory_width
        self.memory = EntryEmbedding(width=memory_width) if memory_width else None
        self.hidden_width = hidden_width
        self._inputs = bounded if is_bounded else torch.as_tensor
        if hidden_width:
            linear = BoundedLinear if is_bounded else Linear
            self.query = linear(input_width, KEY_WIDTH)
            self.key = linear(input_width, KEY_WIDTH, bias=False)
            self.nearness = nn.Parameter(torch.zeros(2 * MAX_DISTANCE + 1, 1))
            self.hidden = linear(4 * input_width + memory_width, hidden_width)
            self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        states: Tensor,
        bags: Tensor,
        bag_starts: Tensor,
        shares: Tensor,
        rows: Tensor,
        distances: Tensor,
        padding: Tensor,
        *entries: Tensor,
    ) -> Tensor:
        """Each mention has four `bags` of rows to average: its first token, its last, all of it,
        and its sentence. The next three have a row for each mention and a column for each token of
        its sentence. `distances` are from the mention, plus `MAX_DISTANCE`.
        """
        width = states.shape[1]
        pooled = bag_sums(states, bags, bag_starts, shares)
        edges, mean, context = pooled.view(-1, 4 * width).split_with_sizes(
            [2 * width, width, width], 1
        )
        if not self.hidden_width:
            return torch.cat([mean, context], dim=1)

        keys = torch.embedding(self.key.forward(self._inputs(states)), rows)
        query = self.query.forward(self._inputs(mean)).unsqueeze(1)
        nearness = torch.embedding(self.nearness, distances).squeeze(2)
        logits = nearness.add((keys * query).sum(dim=2), alpha=KEY_WIDTH**-0.5)
        logits = logits.masked_fill(padding, -torch.inf)
        # A softmax, summed in order, so that no amount of padding changes even its last bit.
        odds = (logits - logits.amax(dim=1, keepdim=True).detach()).exp()
        attention = odds / odds.cumsum(dim=1).narrow(1, -1, 1)
        attended = row_sums(states, rows, attention)

        known = [self.memory.forward(*entries)] if entries else []  # type: ignore[union-attr]
        with training_precision(self):
            seen = self._inputs(torch.cat([edges, mean, attended, *known], dim=1))
            hidden = self.hidden.forward(self.dropout(seen) if self.training else seen)
        return torch.cat([hidden.float().relu(), mean, context, *known], dim=1)
