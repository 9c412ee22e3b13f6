"""Fine-grained entity types for spaCy. Importing this package loads neither spaCy nor torch."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language

__all__ = ["load", "render"]


def load(**settings: Any) -> "Language":
    """The bundled English pipeline, which finds mentions and types them.

    `settings` are those of the `fine_entities` component, such as `min_confidence=0.5`.
    """
    import spacy

    tokenizer = {"@tokenizers": "spacy_fnet.MarkupTokenizer.v1"}
    nlp = spacy.blank("en", meta={"name": "fnet"}, config={"nlp": {"tokenizer": tokenizer}})
    nlp.add_pipe("fine_entities", name="fine_types", config=settings)
    return nlp


def __getattr__(name: str) -> Any:
    if name == "render":
        from .reports.displacy import render

        return render
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
