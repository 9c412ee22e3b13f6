"""The mention and context encoders of Abhishek, Anand and Awekar (2017)."""

import torch
from torch import Tensor, nn

from .recurrent import read_states


class PaperEncoder(nn.Module):
    """The last state of a character LSTM over the mention, then the final states of a BiLSTM
    over the sentence up to the mention's end, then of another from the mention's start on.

    With `word_rows`, words have a learned table in place of pretrained vectors. With a
    `mention_width` of 0 there is no character LSTM: the paper's NoM.
    """

    def __init__(
        self,
        *,
        word_width: int,
        word_rows: int,
        context_width: int,
        character_rows: int,
        character_width: int,
        mention_width: int,
    ) -> None:
        super().__init__()
        self.output_width = mention_width + 4 * context_width
        self.words = nn.Embedding(word_rows, word_width) if word_rows else None
        self.contexts = nn.ModuleList(nn.LSTMCell(word_width, context_width) for _ in range(4))
        self.mention = nn.LSTMCell(character_width, mention_width) if mention_width else None
        self.characters = nn.Embedding(character_rows, character_width) if mention_width else None

    def forward(
        self, words: Tensor, word_ids: Tensor, bounds: Tensor, characters: Tensor, spellings: Tensor
    ) -> Tensor:
        """`words` holds each distinct word's vector or row, and `word_ids` points there for each
        token. `bounds` gives each mention's sentence start, first token, last token and sentence
        end, and `spellings` its first and last place in `characters`, all inclusive.
        """
        table = words if self.words is None else self.words(words)
        opening, first, last, closing = bounds.T
        readings = (
            (opening, last, 1),
            (last, opening, -1),
            (first, closing, 1),
            (closing, first, -1),
        )
        parts = [
            read_states(lstm, table, word_ids, starts=starts, stops=stops, step=step)  # type: ignore[arg-type]
            for lstm, (starts, stops, step) in zip(self.contexts, readings, strict=True)
        ]
        if self.mention is not None and self.characters is not None:
            rows, ids = characters.unique(return_inverse=True)
            starts, stops = spellings.T
            table = self.characters(rows)
            parts.insert(
                0, read_states(self.mention, table, ids, starts=starts, stops=stops, step=1)
            )
        return torch.cat(parts, dim=1)
