"""Matrix products as fast as the CPU can make them."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn

# oneDNN keeps a kernel for each shape that it meets, so rows come in blocks of this many.
ROW_BLOCK = 128
_HAS_ONEDNN = torch.backends.mkldnn.is_available()


class Linear(nn.Linear):
    """Predicts on many rows through oneDNN. On AMD's CPUs, torch's default takes twice as long."""

    def forward(self, rows: Tensor) -> Tensor:
        count = rows.shape[0]
        if count < ROW_BLOCK or not (rows.is_cpu and _HAS_ONEDNN and torch.is_inference(rows)):
            return nn.functional.linear(rows, self.weight, self.bias)
        if count % ROW_BLOCK:
            rows = nn.functional.pad(rows, (0, 0, 0, -count % ROW_BLOCK))
        return nn.functional.linear(rows.to_mkldnn(), self.weight, self.bias).to_dense()[:count]


def training_precision(module: nn.Module) -> AbstractContextManager[Any]:
    """Training multiplies in bfloat16 on a CPU that has it, which is several times as fast."""
    if module.training and torch.cpu._is_avx512_bf16_supported():
        return torch.autocast("cpu")
    return nullcontext()
