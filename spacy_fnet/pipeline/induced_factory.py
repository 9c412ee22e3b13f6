"""Registers `induced_types`. spaCy imports this for every pipeline, so it stays light."""

from spacy.language import Language
from spacy.pipeline import Pipe

from .induced_extensions import EXTENSIONS


@Language.factory(
    "induced_types",
    default_config={"top_k": 5, "min_confidence": 0.1},
    requires=["doc.ents"],
    assigns=[f"span._.{name}" for name in EXTENSIONS],
)
def make_induced_types(nlp: Language, name: str, top_k: int, min_confidence: float) -> Pipe:
    from .induced_types import InducedTypes

    return InducedTypes(name, top_k=top_k, min_confidence=min_confidence)
