"""Label embeddings: the head that every encoder shares."""

import torch
from torch import Tensor, nn


class LabelHead(nn.Module):
    """score(mention, type) = (mention U) · V[type] + bias[type] (Abhishek et al., 2017).

    With a `joint_width` of 0 there is no U. The paper has no biases: without `learn_bias` they
    stay at 0, except to hold back a type that was added later.
    """

    def __init__(
        self, *, input_width: int, joint_width: int, types: int, learn_bias: bool, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.project = (
            nn.Linear(input_width, joint_width, bias=False) if joint_width else nn.Identity()
        )
        width = joint_width or input_width
        self.embeddings = nn.Parameter(torch.randn(types, width) * 0.1 / width**0.5)
        self.bias = nn.Parameter(torch.zeros(types), requires_grad=learn_bias)

    def forward(self, mentions: Tensor) -> Tensor:
        return nn.functional.linear(
            self.project(self.dropout(mentions)), self.embeddings, self.bias
        )
