"""The bundled English model's files. MODEL_CARD.md describes it."""

from functools import cache
from pathlib import Path
from typing import Any

import srsly

FOLDER = Path(__file__).parent
DESCRIPTION = "model.json"
TOKENIZER = "tokenizer.json"
TYPES = FOLDER / "types.txt"
WEIGHTS = "weights.safetensors"


@cache
def read_description() -> Any:
    """The types, their calibration, and each layer's settings and sizes."""
    return srsly.read_json(FOLDER / DESCRIPTION)


@cache
def read_tokenizer() -> str:
    return (FOLDER / TOKENIZER).read_text(encoding="utf-8")
