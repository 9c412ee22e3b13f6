"""A type system as JSON and tensors."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from ..errors import UserError
from .context_model import ContextModel
from .em import Table
from .grammar import Grammar
from .triple_model import TripleModel
from .type_system import TypeSystem
from .vocabulary import Vocabulary

FORMAT = 1
STATE, TENSORS = "types.json", "weights.safetensors"
TRIPLE_FIELDS = ("structure", "states", "type_count", "unknown_types", "verbs")


def dump(system: TypeSystem) -> dict[str, bytes]:
    """The content of each file."""
    state: dict[str, Any] = {
        "format": FORMAT,
        "lang": system.grammar.lang,
        "patterns": system.grammar.patterns,
        "vocabulary": asdict(system.vocabulary),
        "dictionary": {key: list(entry.items()) for key, entry in system.dictionary.items()},
    }
    model = system.model
    if isinstance(model, ContextModel):
        tensors = vars(model) | {"weights": model.weights.astype(np.float16)}
    else:
        state["triple_model"] = {name: getattr(model, name) for name in TRIPLE_FIELDS}
        tensors = {
            f"{name}.{index}": array
            for index, table in enumerate(model.tables)
            for name, array in vars(table).items()
        }
    return {STATE: json.dumps(state).encode(), TENSORS: safetensors.numpy.save(tensors)}


def load(files: dict[str, bytes], source: str) -> TypeSystem:
    try:
        state = json.loads(files[STATE])
        if state["format"] <= FORMAT:
            return _restore(state, safetensors.numpy.load(files[TENSORS]))
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        message = f"The induced types are damaged ({error}). Run `spacy-fnet induce` again."
        raise UserError(message, source) from error
    message = f"These types are in format {state['format']}. Upgrade spacy-fnet to read them."
    raise UserError(message, source)


def _restore(state: dict[str, Any], tensors: dict[str, np.ndarray]) -> TypeSystem:
    dictionary = {key: dict(entry) for key, entry in state["dictionary"].items()}
    model: ContextModel | TripleModel
    if "triple_model" in state:
        indices = range(len(tensors) // 2)
        tables = [Table(tensors[f"codes.{i}"], tensors[f"probabilities.{i}"]) for i in indices]
        model = TripleModel(**state["triple_model"], dictionary=dictionary, tables=tables)
    else:
        model = ContextModel(**tensors | {"weights": tensors["weights"].astype(np.float32)})
    grammar = Grammar(state["patterns"], state["lang"])
    return TypeSystem(grammar, Vocabulary(**state["vocabulary"]), dictionary, model)
