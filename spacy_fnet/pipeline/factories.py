"""The factories. spaCy imports this whenever anyone builds a pipeline, so it stays light."""

from typing import Any

from spacy.language import Language
from thinc.api import Model

from .. import pretrained as shipped
from .extensions import DEFAULT_STEM, TypeExtensions

# So that stored docs can be read with no component loaded.
TypeExtensions().register()

SHARED_SETTINGS = {
    "model": {"@architectures": "spacy_fnet.FastTyper.v2"},
    "pretrained": shipped.DEFAULT,
    "loss": None,
    "scheme": None,
    "extension": DEFAULT_STEM,
    "skip_labels": ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"],
    "min_confidence": 0.0,
    "multi_path": False,
    "threshold": None,
    "use_document": True,
    "output_spans_key": None,
    "set_labels": False,
    "trust_labels": False,
}
TYPE_SCORES = {"fine_strict": 1.0, "fine_macro_f": 0.0, "fine_micro_f": 0.0, "fine_per_type": None}
ENTITY_SCORES = {
    **TYPE_SCORES,
    "fine_strict": 0.5,
    "fine_ents_f": 0.5,
    "fine_mentions_f": 0.0,
    **{f"fine_{unit}_{measure}": None for unit in ("ents", "mentions") for measure in "pr"},
}
ASSIGNED = [f"span._.{name}" for name in TypeExtensions().names]


# spaCy checks a config against its factory's signature, so each must list the settings.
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
    pretrained: str,
    loss: Any,
    scheme: Any,
    extension: str,
    skip_labels: list[str],
    min_confidence: float,
    multi_path: bool,
    threshold: float | None,
    use_document: bool,
    output_spans_key: str | None,
    set_labels: bool,
    trust_labels: bool,
    spans_key: str | None,
    freeze_encoder: bool,
) -> Any:
    return _make(**locals())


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
    pretrained: str,
    loss: Any,
    scheme: Any,
    extension: str,
    skip_labels: list[str],
    min_confidence: float,
    multi_path: bool,
    threshold: float | None,
    use_document: bool,
    output_spans_key: str | None,
    set_labels: bool,
    trust_labels: bool,
) -> Any:
    return _make(**locals(), finds_mentions=True)


def _make(nlp: Language, name: str, model: Model, **settings: Any) -> Any:
    from .component import FineTypes
    from .hosting import declare_needs
    from .settings import TyperSettings

    declare_needs(nlp, model)
    return FineTypes(nlp.vocab, model, name, TyperSettings(**settings))
