"""The bundled model's compact form: each matrix as int8 rows with a scale for each."""

from pathlib import Path
from typing import Any

import safetensors.torch
import srsly
import torch

from .. import pretrained
from .torch_layer import ModuleShim, shim_of, torch_layers
from .typer import Typer

# Smaller tensors stay as they are.
QUANTIZED_SIZE = 10_000


def fits_bundle(model: Typer) -> bool:
    """Whether the model has the bundled architecture, and no pieces of the user's choosing."""
    layers, encoder = torch_layers(model), model.get_ref("encoder")
    if "piece_lstm" not in layers or encoder.get_ref("states").attrs["pieces"]:
        return False
    bundled = pretrained.read_description()["layers"]
    return all(shape_settings(layers[name]) == bundled[name]["settings"] for name in bundled)


def shape_settings(shim: ModuleShim) -> dict[str, Any]:
    return {name: value for name, value in shim.settings.items() if name != "dropout"}


def load_bundle(model: Typer, *, with_tagger: bool) -> None:
    layers = torch_layers(model)
    tensors = safetensors.torch.load_file(pretrained.FOLDER / pretrained.WEIGHTS)
    for name, layer in pretrained.read_description()["layers"].items():
        if name == "tagger" and not with_tagger:
            continue
        weights = {}
        for key, value in tensors.items():
            if key.startswith(f"{name}/"):
                scale = tensors.get(f"scale:{key}")
                weights[key.split("/")[1]] = value if scale is None else value.float().mul_(scale)
        notes = {"tokenizer": pretrained.read_tokenizer()} if name == "piece_lstm" else {}
        layers[name].restore({"sizes": layer["sizes"], "notes": notes}, weights)
    encoder = model.get_ref("encoder")
    encoder.set_dim("nO", shim_of(encoder.get_ref("pooler")).module.output_width)


def save_bundle(model: Typer, state: dict[str, Any], folder: Path) -> None:
    layers = torch_layers(model)
    tensors = {}
    for name, shim in layers.items():
        for key, value in shim.module.state_dict().items():
            value = value.cpu()
            if value.numel() >= QUANTIZED_SIZE:
                scale = value.abs().amax(dim=1, keepdim=True).clamp(min=1e-8) / 127
                tensors[f"scale:{name}/{key}"] = scale
                value = (value / scale).round().to(torch.int8)
            tensors[f"{name}/{key}"] = value
    described = {
        name: {"settings": shape_settings(shim), "sizes": shim.sizes}
        for name, shim in layers.items()
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / pretrained.WEIGHTS).write_bytes(safetensors.torch.save(tensors))
    tokenizer = layers["piece_lstm"].notes["tokenizer"]
    (folder / pretrained.TOKENIZER).write_text(tokenizer, encoding="utf-8")
    srsly.write_json(
        folder / pretrained.DESCRIPTION, {"state": state, "layers": described}, indent=0
    )
