"""Why a mention got its type: what each source of evidence would say by itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..models.typer import traits_of
from ..taxonomy.arrays import Floats
from ..taxonomy.repeated_names import bare_name, linked_rows
from ..taxonomy.score_decoder import ScoredMentions
from ..training.descriptions import STAND_IN
from ..training.state import TyperState
from .predicting import Predictor

SHOWN_TYPES = 5
CONTEXT_TOKENS = 60


def explain(span: Span, mentions: Sequence[Span], predictor: Predictor) -> dict[str, Any]:
    """`mentions` are those of the span's doc. A source that has nothing to say is None."""
    state, doc, name = predictor.state, span.doc, bare_name(span)
    tree = state.tree

    def score(doc: Doc, spans: Sequence[Span]) -> ScoredMentions:
        return predictor.score_types([doc], [spans])

    def likeliest(probabilities: Floats) -> dict[str, float]:
        ends = tree.end_probabilities(probabilities[None])[0]
        best = np.argsort(-ends)[:SHOWN_TYPES]
        return {tree.labels[i]: round(float(ends[i]), 3) for i in best if ends[i] >= 0.001}

    def alone(before: Sequence[str], words: Sequence[str], after: Sequence[str]) -> Any:
        # A listener reads only the docs that its upstream component has read.
        if traits_of(state.model).wraps_tok2vec:
            return None
        made_up = Doc(doc.vocab, words=[*before, *words, *after])
        scored = score(made_up, [made_up[len(before) : len(before) + len(words)]])
        return likeliest(scored.probabilities[0])

    spans = [span, *(own for own in mentions if (own.start, own.end) != (span.start, span.end))]
    scored = score(doc, spans)
    own_scores = tree.probabilities(state.decoder.scale * scored.scores)
    repeats = [row for own in predictor.names_by_doc([spans]) for row in linked_rows(own, 0)]
    label = state.decoder.evidence.get(span.label_)
    before = [token.text for token in doc[max(0, name.start - CONTEXT_TOKENS) : name.start]]
    after = [token.text for token in doc[name.end : name.end + CONTEXT_TOKENS]]
    return {
        "types": likeliest(scored.probabilities[0]),
        "context": alone(before, [STAND_IN], after),
        "name": alone([], [token.text for token in name], []),
        "label": label and _label_alone(state, label),
        "listed": list(predictor.names.types_of(span)) or None,
        "document": likeliest(own_scores[repeats].mean(axis=0)) if repeats else None,
    }


def _label_alone(state: TyperState, evidence: dict[str, float]) -> dict[str, float]:
    tops = state.tree.labels[state.tree.levels[0]]
    odds = np.exp([evidence.get(path, 0.0) for path in tops])
    best = np.argsort(-odds)[:SHOWN_TYPES]
    return {tops[i]: round(float(odds[i] / odds.sum()), 3) for i in best}
