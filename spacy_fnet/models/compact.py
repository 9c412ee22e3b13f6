"""A pretrained model's weights in compact form: each matrix as int8 rows with a scale for each."""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from .. import pretrained
from .torch_layer import avoid_hang_after_fork, shim_of, torch_layers
from .typer import Typer

# Smaller tensors stay as they are.
QUANTIZED_SIZE = 10_000


def load_weights(model: Typer, folder: Path, layers: dict[str, Any]) -> None:
    """`layers` is what `save_weights` returned."""
    avoid_hang_after_fork()
    shims = torch_layers(model)
    tensors = safetensors.torch.load_file(folder / pretrained.WEIGHTS)
    for name, layer in layers.items():
        weights = {}
        for key, value in tensors.items():
            if key.startswith(f"{name}/"):
                scale = tensors.get(f"scale:{key}")
                weights[key.split("/")[1]] = value if scale is None else value.float().mul_(scale)
        notes = {note: (folder / f"{note}.json").read_text("utf-8") for note in layer["notes"]}
        shims[name].restore({"sizes": layer["sizes"], "notes": notes}, weights)
    encoder = model.get_ref("encoder")
    encoder.set_dim("nO", shim_of(model.get_ref("head")).sizes["input_width"])


def save_weights(model: Typer, folder: Path) -> dict[str, Any]:
    """Write the weights, and a file for each layer's notes. Returns the layers' description."""
    tensors, layers = {}, {}
    for name, shim in torch_layers(model).items():
        if shim.module is None:
            continue
        layers[name] = {"sizes": shim.sizes, "notes": list(shim.notes)}
        for note, text in shim.notes.items():
            (folder / f"{note}.json").write_text(text, encoding="utf-8")
        learned = dict(shim.module.named_parameters())
        for key, value in shim.module.state_dict().items():
            value = value.cpu()
            if key in learned and value.numel() >= QUANTIZED_SIZE:
                scale = value.abs().amax(dim=1, keepdim=True).clamp(min=1e-8) / 127
                tensors[f"scale:{name}/{key}"] = scale
                value = (value / scale).round().to(torch.int8)
            tensors[f"{name}/{key}"] = value
    (folder / pretrained.WEIGHTS).write_bytes(safetensors.torch.save(tensors))
    return layers
