"""All that a component has learned, and its two stored forms: saved, and pretrained."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

import srsly
from spacy.training import Example
from spacy.util import registry

from .. import pretrained
from ..errors import UserError
from ..models.compact import load_weights, save_weights
from ..models.torch_layer import shim_of
from ..models.typer import Typer, traits_of
from ..taxonomy.entries import TypeEntry
from ..taxonomy.paths import lineage
from ..taxonomy.score_decoder import ScoreDecoder
from ..taxonomy.tree import TypeTree
from .restraint import Restraint

FORMAT_VERSION = 2


@dataclass(frozen=True)
class TyperState:
    model: Typer
    decoder: ScoreDecoder
    # The words that describe the types, against which a later type is told apart.
    entries: dict[str, TypeEntry]
    # The model's config, where it came with the weights and may differ from the component's.
    architecture: dict[str, Any] | None = None
    # Made-up examples that join each update, so that training keeps the types that it rarely sees.
    rehearsal_examples: Sequence[Example] = ()
    # Updates change only the head's `Corrections`. Like the examples, this is not saved.
    learns_only_corrections: bool = False
    restraint: Restraint | None = None

    @property
    def tree(self) -> TypeTree:
        return self.decoder.tree


def to_json(state: TyperState | None, pending: Sequence[TypeEntry] = ()) -> dict[str, Any]:
    """Without a state, there are only the `pending` types that were added to the component."""
    return {
        "format": FORMAT_VERSION,
        "trained": state and state.decoder.to_json(),
        "words": [astuple(entry) for entry in (state.entries.values() if state else pending)],
        "architecture": state and state.architecture,
    }


def read_entries(saved: dict[str, Any]) -> dict[str, TypeEntry]:
    if saved["format"] > FORMAT_VERSION:
        raise UserError("This model was saved by a newer spacy-fnet. Upgrade to load it.")
    return {row[0]: TypeEntry.from_json(row) for row in saved["words"]}


def from_saved(configured: Typer, saved: dict[str, Any], weights: bytes) -> TyperState:
    model = model_for(saved.get("architecture"), configured)
    model.from_bytes(weights)
    return _state_of(model, saved)


def read_description(name: str) -> Any:
    """A pretrained model's JSON: that of a saved state, with its language and its layers."""
    return srsly.read_json(pretrained.find(name) / pretrained.DESCRIPTION)


def pretrained_obstacle(name: str, configured: Typer, lang: str) -> str | None:
    """Why a component cannot start with this pretrained model, if it cannot."""
    if not traits_of(configured).takes_pretrained:
        return (
            "has an architecture of its own but no weights. Train it with `spacy train` or "
            "nlp.initialize(), or leave out `model` to use the bundled one."
        )
    if (own := read_description(name)["lang"]) != lang:
        model = (
            "bundled model is English" if name == pretrained.DEFAULT else f"model is for {own!r}"
        )
        return (
            f"has no weights: the {model}, and this pipeline's language is {lang!r}. Train it "
            "with `spacy train`, or add a trained one: nlp.add_pipe('fine_types', source=trained)"
        )
    return None


def from_pretrained(configured: Typer, name: str) -> TyperState:
    saved = read_description(name)
    model = model_for(saved["architecture"], configured)
    load_weights(model, pretrained.find(name), saved["layers"])
    return _state_of(model, saved)


def save_pretrained(state: TyperState, lang: str, folder: Path) -> None:
    """Write a folder that the setting `pretrained` can name."""
    architecture = traits_of(state.model).architecture
    if architecture is None:
        raise UserError("Only a FastTyper can be stored as a pretrained model.")
    folder.mkdir(parents=True, exist_ok=True)
    saved = to_json(replace(state, architecture=architecture))
    saved |= {"lang": lang, "layers": save_weights(state.model, folder)}
    srsly.write_json(folder / pretrained.DESCRIPTION, saved, indent=0)


def model_for(architecture: dict[str, Any] | None, configured: Typer) -> Typer:
    """The configured model or, if weights need another architecture, one with its dropout."""
    traits = traits_of(configured)
    if architecture is None or architecture == traits.architecture:
        return configured
    if traits.dropout is not None and "dropout" not in architecture:
        architecture = {**architecture, "dropout": traits.dropout}
    return registry.resolve({"model": architecture})["model"]


def _state_of(model: Typer, saved: dict[str, Any]) -> TyperState:
    entries, listed = read_entries(saved), list(saved["trained"]["types"])
    decoder = ScoreDecoder.from_json(saved["trained"])
    if list(decoder.tree.labels) != listed:
        _sort_head(model, listed, decoder.tree)
    return TyperState(model, decoder, entries, saved.get("architecture"))


def _sort_head(model: Typer, listed: list[str], tree: TypeTree) -> None:
    """The head's rows are in the order of the saved types, which renaming one can upset."""
    head = shim_of(model.get_ref("head")).module
    if len(listed) != len(head.bias) or sorted(listed) != sorted(tree.labels):
        odd = sorted(set(tree.labels).symmetric_difference(listed)) or ["their number"]
        raise ValueError(f"Rename a type everywhere in state.json, or nowhere: see {odd[0]}.")
    parents = [listed.index(lineage(path)[-2]) for path in listed if path.count("/") > 1]
    depths = [path.count("/") for path in listed]
    if parents != sorted(parents) or depths != sorted(depths):
        raise ValueError("A type in state.json has moved to another parent, which needs training.")
    order = [listed.index(path) for path in tree.labels]
    for table in head.by_type().values():
        table.data = table.data[order]
