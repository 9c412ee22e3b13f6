"""The mention finder's head: a BILUO tag for each token."""

from torch import Tensor, nn

from .convolution import ContextBlock, sentence_rows
from .linear import training_precision
from .recurrent import BiLSTM

TAGS = "OBILU"


class LSTMTagger(nn.Module):
    """It has a small BiLSTM of its own, which a pipeline that only types never pays for."""

    def __init__(self, *, input_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.lstm = BiLSTM(input_width=input_width, width=width)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(2 * width, len(TAGS))

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        return self.output(self.dropout(self.lstm(states, lengths))).log_softmax(dim=1)


class ConvTagger(nn.Module):
    """One hidden layer over each token and its two neighbours."""

    def __init__(self, *, input_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.block = ContextBlock(input_width=input_width, width=width)
        self.output = nn.Linear(width, len(TAGS))

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        neighbours = sentence_rows(lengths, (1,)).neighbours[1]
        with training_precision(self):
            hidden = self.block.forward(states, neighbours)
        return self.output.forward(hidden.float()).log_softmax(dim=1)
