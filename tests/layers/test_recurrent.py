import torch

from spacy_fnet.layers.paper import PaperEncoder
from spacy_fnet.layers.recurrent import BiLSTM


def final_state(cell, rows):
    state = None
    for row in rows:
        state = cell(row, state)
    return state[0]


def test_shared_runs_equal_reading_each_mention_alone():
    torch.manual_seed(0)
    sizes = {"context_width": 4, "character_rows": 9, "character_width": 3, "mention_width": 5}
    encoder = PaperEncoder(word_width=6, word_rows=0, **sizes)
    words, ids, characters = torch.randn(5, 6), torch.randint(5, (12,)), torch.randint(9, (8,))
    bounds = torch.tensor([[0, 0, 1, 6], [0, 1, 4, 6], [0, 6, 6, 6], [7, 9, 9, 11], [7, 7, 11, 11]])
    spellings = torch.tensor([[0, 2], [3, 7], [0, 2], [3, 7], [0, 2]])
    vectors = encoder(words, ids, bounds, characters, spellings)
    for vector, (opening, first, last, closing), (a, b) in zip(
        vectors, bounds, spellings, strict=True
    ):
        left, right = words[ids[opening : last + 1]], words[ids[first : closing + 1]]
        readings = (
            encoder.characters(characters[a : b + 1]),
            left,
            left.flip(0),
            right,
            right.flip(0),
        )
        plain = map(final_state, [encoder.mention, *encoder.contexts], readings)
        torch.testing.assert_close(vector, torch.cat(list(plain)))


def test_padding_does_not_reach_a_sequence():
    torch.manual_seed(0)
    lstm, inputs, lengths = BiLSTM(input_width=3, width=4), torch.randn(10, 3), [2, 7, 1]
    alone = [
        torch.cat([lstm.ahead(rows)[0], lstm.back(rows.flip(0))[0].flip(0)], dim=1)
        for rows in inputs.split(lengths)
    ]
    torch.testing.assert_close(lstm(inputs, torch.tensor(lengths)), torch.cat(alone))
