"""Matrix products as fast as the CPU can make them."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn

# oneDNN compiles and keeps a kernel for each shape that it meets, so rows come in blocks.
ROW_BLOCK = 128
SMALL_ROW_BLOCK = 16
# A sentence's rows are so few that filling a block would take longer than their product.
UNBLOCKED_ROWS = 48
# A `BoundedLinear` cuts its inputs off here, which after a layer norm is far out in the tail.
LIMIT = 5.0
_STEPS_PER_UNIT = torch.tensor(127 / LIMIT, device="cpu")
_IS_X86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
_HAS_ONEDNN = _IS_X86 and torch.backends.mkldnn.is_available()
# Without these instructions, torch's 8-bit product is a plain loop.
HAS_INT8 = _HAS_ONEDNN and torch.cpu._is_vnni_supported()
HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


def spare_rows(count: int) -> int:
    """How many rows fill up the last block."""
    if count <= UNBLOCKED_ROWS:
        return 0
    return -count % (ROW_BLOCK if count > ROW_BLOCK else SMALL_ROW_BLOCK)


class Linear(nn.Linear):
    """Predicts through oneDNN. On AMD's CPUs, torch's default takes twice as long."""

    # The weights as prediction wants them, worked out on first use.
    _packed: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_packed": None}

    def forward(self, rows: Tensor) -> Tensor:
        count, predicts = rows.shape[0], torch.is_inference_mode_enabled()
        if not (_HAS_ONEDNN and rows.is_cpu and (predicts or torch.is_autocast_enabled("cpu"))):
            return nn.functional.linear(rows, self.weight, self.bias)
        if spare := spare_rows(count):
            rows = torch.constant_pad_nd(rows, (0, 0, 0, spare))
        if predicts:
            product = self._predict(rows)
        else:
            product = nn.functional.linear(rows, self.weight, self.bias)
        return product.narrow(0, 0, count) if spare else product

    def _predict(self, rows: Tensor) -> Tensor:
        if self._packed is None:
            weights = torch.ops.mkldnn._reorder_linear_weight(self.weight.detach(), ROW_BLOCK)
            self._packed = weights, self.bias
        return torch.ops.mkldnn._linear_pointwise.default(rows, *self._packed, "none", [], "")


class BoundedLinear(Linear):
    """Its inputs lie within `LIMIT`, so it can predict in 8-bit integers on a fixed scale.

    That is four times as fast. The sums are exact, so a row's result never depends on the others.
    """

    def _predict(self, rows: Tensor) -> Tensor:
        if not HAS_INT8:
            return super()._predict(rows)
        if self._packed is None:
            steps = self.weight.abs().amax(dim=1).clamp(min=1e-8) / 127
            weights = (self.weight.T / steps).round().to(torch.int8).contiguous()
            bias = torch.zeros_like(steps) if self.bias is None else self.bias.detach()
            self._packed = weights, steps * (LIMIT / 127), bias
        weights, scales, bias = self._packed
        return torch.addcmul(bias, torch._int_mm(rows, weights).float(), scales)


def bounded(rows: Tensor) -> Tensor:
    """The rows as a `BoundedLinear` takes them. They may be rearranged in between."""
    if HAS_INT8 and rows.is_cpu and torch.is_inference_mode_enabled():
        return rows.mul(_STEPS_PER_UNIT).round_().clamp_(-127.0, 127.0).char()
    if torch.is_autocast_enabled("cpu"):
        rows = rows.bfloat16()
    return nn.functional.hardtanh(rows, -LIMIT, LIMIT)


def weights_changed(module: nn.Module) -> None:
    """Drop whatever was worked out from the module's weights."""
    for layer in module.modules():
        if isinstance(layer, Linear):
            layer._packed = None


def training_precision(module: nn.Module) -> AbstractContextManager[Any]:
    """Training multiplies in bfloat16 on a CPU that has it, which is several times as fast."""
    return torch.autocast("cpu") if module.training and HAS_BFLOAT16 else nullcontext()
