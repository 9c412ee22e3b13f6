"""The factories. spaCy imports this whenever anyone builds a pipeline, so it stays light."""

from typing import Any

from spacy.language import Language
from thinc.api import Model

from .extensions import NAMES, register_extensions

register_extensions()

SHARED_SETTINGS = {
    "model": {"@architectures": "spacy_fnet.FastTyper.v1"},
    "loss": {"@losses": "spacy_fnet.PartialHinge.v1"},
    "skip_labels": ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"],
    "min_confidence": 0.0,
    "multi_path": False,
    "threshold": None,
    "use_document": True,
    "output_spans_key": None,
}
TYPE_SCORES = {"fine_strict": 1.0, "fine_macro_f": 0.0, "fine_micro_f": 0.0, "fine_per_type": None}
ENTITY_SCORES = {
    **TYPE_SCORES,
    "fine_strict": 0.5,
    "fine_ents_f": 0.5,
    "fine_mentions_f": 0.0,
    **{f"fine_{unit}_{measure}": None for unit in ("ents", "mentions") for measure in "pr"},
}
ASSIGNED = [f"span._.{name}" for name in NAMES]


@Language.factory(
    "fine_types",
    default_config={**SHARED_SETTINGS, "spans_key": None, "freeze_encoder": False},
    assigns=ASSIGNED,
    default_score_weights=TYPE_SCORES,
)
def make_fine_types(
    nlp: Language,
    name: str,
    model: Model,
    loss: Any,
    skip_labels: list[str],
    min_confidence: float,
    multi_path: bool,
    threshold: float | None,
    use_document: bool,
    output_spans_key: str | None,
    spans_key: str | None,
    freeze_encoder: bool,
) -> Any:
    from ..taxonomy.decoding import Decoder
    from .fine_types import FineTypes

    decoder = Decoder(threshold, multi_path, min_confidence)
    common = (nlp.vocab, model, name, loss, decoder, skip_labels, use_document, output_spans_key)
    return FineTypes(*common, spans_key=spans_key, freeze_encoder=freeze_encoder)


@Language.factory(
    "fine_entities",
    default_config=SHARED_SETTINGS,
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", *ASSIGNED],
    default_score_weights=ENTITY_SCORES,
)
def make_fine_entities(
    nlp: Language,
    name: str,
    model: Model,
    loss: Any,
    skip_labels: list[str],
    min_confidence: float,
    multi_path: bool,
    threshold: float | None,
    use_document: bool,
    output_spans_key: str | None,
) -> Any:
    from ..taxonomy.decoding import Decoder
    from .fine_entities import FineEntities

    decoder = Decoder(threshold, multi_path, min_confidence)
    return FineEntities(
        nlp.vocab, model, name, loss, decoder, skip_labels, use_document, output_spans_key
    )
