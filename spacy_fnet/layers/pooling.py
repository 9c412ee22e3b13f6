"""From the states of a sentence's tokens to one vector for each of its mentions."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, embedding_bag

from .embedding import EntryEmbedding
from .linear import Linear, training_precision

KEY_WIDTH = 64
MAX_DISTANCE = 8


class MentionPooler(nn.Module):
    """The mention's mean state and its sentence's, after a hidden layer's view of the mention.

    That layer reads the first, last and mean state, and what the mention attends to in its
    sentence. With a `hidden_width` of 0 there are no weights, which suits a pretrained encoder.
    With a `memory_width`, the name's entry in the memory is read by that layer and passed on too.
    """

    def __init__(
        self, *, input_width: int, hidden_width: int, dropout: float, memory_width: int = 0
    ) -> None:
        super().__init__()
        self.output_width = hidden_width + 2 * input_width + memory_width
        self.memory = EntryEmbedding(width=memory_width) if memory_width else None
        self.hidden_width = hidden_width
        if hidden_width:
            self.query = nn.Linear(input_width, KEY_WIDTH)
            self.key = nn.Linear(input_width, KEY_WIDTH, bias=False)
            self.nearness = nn.Parameter(torch.zeros(2 * MAX_DISTANCE + 1, 1))
            self.hidden = Linear(4 * input_width + memory_width, hidden_width)
            self.dropout = nn.Dropout(dropout)

    def forward(
        self, states: Tensor, lengths: Tensor, mentions: Tensor, *entries: Tensor
    ) -> Tensor:
        """`mentions` gives each one's sentence, and its start and end as rows of `states`."""
        sentence, start, end = mentions.T
        openings = lengths.cumsum(0) - lengths
        all_rows = torch.arange(len(states), device=states.device)
        context = embedding_bag(all_rows, states, openings).index_select(0, sentence)

        sizes = end - start
        bags = sizes.cumsum(0) - sizes
        inside = (start - bags).repeat_interleave(sizes)
        mean = embedding_bag(inside + torch.arange(len(inside), device=inside.device), states, bags)
        if not self.hidden_width:
            return torch.cat([mean, context], dim=1)

        steps = all_rows[: int(lengths.max())]
        last_step = lengths[sentence, None] - 1
        rows = openings[sentence, None] + steps.minimum(last_step)
        distance = (rows - start[:, None]).clamp(-MAX_DISTANCE, 0)
        distance += (rows - end[:, None] + 1).clamp(0, MAX_DISTANCE)
        logits = embedding(rows, self.key(states)) @ self.query(mean)[:, :, None] / KEY_WIDTH**0.5
        logits = (logits + embedding(distance + MAX_DISTANCE, self.nearness)).squeeze(2)
        attention = logits.masked_fill(steps > last_step, -torch.inf).softmax(dim=1)
        attended = embedding_bag(rows, states, per_sample_weights=attention, mode="sum")

        edges = states.index_select(0, start), states.index_select(0, end - 1)
        known = [] if self.memory is None else [self.memory(*entries)]
        with training_precision(self):
            hidden = self.hidden(self.dropout(torch.cat([*edges, mean, attended, *known], dim=1)))
        return torch.cat([hidden.float().relu(), mean, context, *known], dim=1)
