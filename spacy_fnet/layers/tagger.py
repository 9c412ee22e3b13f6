"""The mention finder's head: a BILUO tag for each token."""

from torch import Tensor, nn

from .recurrent import BiLSTM

TAGS = "OBILU"


class MentionTagger(nn.Module):
    """It has a small BiLSTM of its own, which a pipeline that only types never pays for."""

    def __init__(self, *, input_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.lstm = BiLSTM(input_width=input_width, width=width)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(2 * width, len(TAGS))

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        return self.output(self.dropout(self.lstm(states, lengths))).log_softmax(dim=1)
