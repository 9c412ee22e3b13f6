"""A Thinc layer round a torch module whose sizes are known only once there is data."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any

import safetensors.torch
import srsly
import torch
from thinc.api import Model, Optimizer, PyTorchShim, get_torch_default_device, torch2xp

from ..layers.linear import weights_changed

_IMPORTING_PROCESS = os.getpid()
_AS_IT_IS = nullcontext()
_CPU = torch.device("cpu")


class ModuleShim(PyTorchShim):
    """Builds its module on demand, and saves it as plain values and safetensors.

    `settings` come from the config and `sizes` from the data; both go to `module_class`. `notes`
    hold whatever else the weights depend on. `rate` multiplies the optimizer's learning rate,
    and so does `pace`, for the next update only.
    """

    def __init__(
        self, module_class: Callable[..., torch.nn.Module], settings: dict[str, Any], rate: float
    ) -> None:
        super().__init__(None)
        self.module_class, self.settings, self.rate = module_class, settings, rate
        self.pace = 1.0
        self.sizes: dict[str, Any] = {}
        self.notes: dict[str, Any] = {}
        self._device = get_torch_default_device()

    @property
    def module(self) -> Any:
        return self._model

    @property
    def device(self) -> torch.device:
        return self._device

    def build(self, **sizes: Any) -> Any:
        self.sizes = sizes
        self._model = self.module_class(**self.settings, **sizes).to(self._device).eval()
        # The optimizer keys its moments by this, and those of earlier weights no longer fit.
        self.id = PyTorchShim(None).id
        return self._model

    def restore(self, layout: dict[str, Any], weights: dict[str, torch.Tensor]) -> None:
        avoid_hang_after_fork()
        self.notes = layout["notes"]
        # The weights drawn here are overwritten, so they must not move the user's random state.
        with torch.random.fork_rng(devices=[]):
            self.build(**layout["sizes"]).load_state_dict(weights)

    @property
    def layout(self) -> dict[str, Any]:
        return {"sizes": self.sizes, "notes": self.notes}

    def finish_update(self, optimizer: Optimizer) -> None:
        """In place: Thinc's own replaces each tensor, which scatters an LSTM's weights on a GPU."""
        if self._model is None:
            return
        rate, self.pace = self.rate * self.pace, 1.0
        for name, weights in self._model.named_parameters():
            if weights.grad is not None:
                arrays = torch2xp(weights.data), torch2xp(weights.grad)
                updated, _ = optimizer((self.id, name), *arrays, lr_scale=rate)  # type: ignore[arg-type]
                weights.data.copy_(torch.as_tensor(updated, device=weights.device))
                weights.grad = None
        weights_changed(self._model)

    def to_device(self, device_type: str, device_id: int) -> None:
        self._device = torch.device("cpu" if device_type == "cpu" else f"cuda:{device_id}")
        if self._model is not None:
            self._model.to(self._device)

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        """Swap in the optimizer's averages, which `finish_update` keyed."""
        named = self._model.named_parameters() if self._model is not None else ()
        swapped = [(name, own, own.data) for name, own in named if (self.id, name) in params]

        def swap(values: Iterable[Any]) -> None:
            for (_, weights, _), value in zip(swapped, values, strict=True):
                weights.data = torch.as_tensor(value, device=weights.device)
            if swapped:
                weights_changed(self._model)

        swap(params[self.id, name] for name, _, _ in swapped)
        try:
            yield
        finally:
            swap(current for _, _, current in swapped)

    def to_bytes(self) -> bytes:
        if self._model is None:
            return b""
        weights = {name: value.cpu() for name, value in self._model.state_dict().items()}
        return srsly.msgpack_dumps({**self.layout, "weights": safetensors.torch.save(weights)})

    def from_bytes(self, data: bytes) -> "ModuleShim":
        self._model = None
        if data:
            saved: Any = srsly.msgpack_loads(data)
            self.restore(saved, safetensors.torch.load(saved["weights"]))
        return self


def torch_layer(
    name: str, module_class: Callable[..., torch.nn.Module], *, rate: float = 1.0, **settings: Any
) -> Model:
    """Takes a tuple of arrays. Backpropagation gives the first one's gradient, if it has one."""
    return Model(name, _forward, shims=[ModuleShim(module_class, settings, rate)])


def shim_of(layer: Model) -> ModuleShim:
    shim = layer.shims[0]
    assert isinstance(shim, ModuleShim)
    return shim


def torch_layers(model: Model) -> dict[str, ModuleShim]:
    """Our torch layers within a model, by name."""
    return {
        node.name: shim
        for node in model.walk()
        for shim in node.shims
        if isinstance(shim, ModuleShim)
    }


def no_gradient(gradient: Any) -> None:
    """The callback of a layer that has nothing to learn."""


def avoid_hang_after_fork() -> None:
    """A forked child that uses its parent's thread pool hangs, as under `n_process=2`."""
    if torch.get_num_threads() > 1 and os.getpid() != _IMPORTING_PROCESS:
        torch.set_num_threads(1)


def _forward(model: Model, arrays: tuple[Any, ...], is_train: bool) -> tuple[Any, Callable]:
    shim = shim_of(model)
    avoid_hang_after_fork()
    module, on_cpu = shim.module, shim.device == _CPU
    convert = torch.from_numpy if on_cpu else partial(torch.as_tensor, device=shim.device)
    inputs = list(map(convert, arrays))
    if module.training != is_train:
        module.train(is_train)
    if not is_train:
        with _AS_IT_IS if torch.is_inference_mode_enabled() else torch.inference_mode():
            output = module.forward(*inputs)
        return output.numpy() if on_cpu else torch2xp(output, ops=model.ops), no_gradient

    inputs[0].requires_grad_(inputs[0].is_floating_point())
    output = module(*inputs)

    def backprop(gradient: Any) -> Any:
        output.backward(torch.as_tensor(gradient, device=shim.device))
        return None if inputs[0].grad is None else torch2xp(inputs[0].grad, ops=model.ops)

    return torch2xp(output, ops=model.ops), backprop
