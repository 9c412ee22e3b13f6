"""LSTMs over sequences that lie end to end in one tensor."""

import torch
from torch import Tensor, nn


class BiLSTM(nn.Module):
    """Each direction is its own padded LSTM: on a CPU, padding is several times faster than
    packing, and padding that comes after a sequence cannot change its states.
    """

    def __init__(self, *, input_width: int, width: int) -> None:
        super().__init__()
        self.ahead = nn.LSTM(input_width, width)
        self.back = nn.LSTM(input_width, width)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        starts = lengths.cumsum(0) - lengths
        last = lengths - 1
        steps = torch.arange(int(lengths.max()), device=inputs.device)[:, None].minimum(last)
        sequence = torch.repeat_interleave(lengths, output_size=len(inputs))
        step = torch.arange(len(inputs), device=inputs.device) - starts[sequence]
        states = []
        for lstm, rows, row_step in (
            (self.ahead, starts + steps, step),
            (self.back, starts + last - steps, last[sequence] - step),
        ):
            padded, _ = lstm(nn.functional.embedding(rows, inputs))
            states.append(padded.flatten(0, 1).index_select(0, row_step * len(lengths) + sequence))
        return torch.cat(states, dim=1)


def read_states(
    lstm: nn.LSTMCell, table: Tensor, ids: Tensor, *, starts: Tensor, stops: Tensor, step: int
) -> Tensor:
    """The state after reading `table[ids]` from each start to its stop, both included.

    `step` is 1 or -1. Readings with the same start are one run, and the input half of the gates
    is computed once for each row of `table`, however often it is read.
    """
    needed = (stops - starts) * step + 1
    run_starts, run_of = starts.unique(return_inverse=True)
    lengths = torch.zeros_like(run_starts).scatter_reduce(0, run_of, needed, "amax")
    lengths, order = lengths.sort(descending=True)
    times = torch.arange(int(lengths[0]), device=ids.device)[:, None]
    active = times < lengths
    sizes = active.sum(dim=1)

    projected = nn.functional.linear(table, lstm.weight_ih, lstm.bias_ih + lstm.bias_hh)
    inputs = projected.index_select(0, ids[(run_starts[order] + step * times)[active]])
    width, recurrent = lstm.hidden_size, lstm.weight_hh.T
    hidden = cell = table.new_zeros(len(lengths), width)
    states = []
    for gates in inputs.split(sizes.tolist()):
        gates = torch.addmm(gates, hidden[: len(gates)], recurrent)
        admit, keep, _, emit = gates.sigmoid().chunk(4, dim=1)
        news = gates[:, 2 * width : 3 * width].contiguous().tanh()
        cell = torch.addcmul(keep * cell[: len(gates)], admit, news)
        hidden = emit * cell.tanh()
        states.append(hidden)
    rows = (sizes.cumsum(0) - sizes)[needed - 1] + order.argsort()[run_of]
    return torch.cat(states).index_select(0, rows)
