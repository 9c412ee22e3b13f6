"""Keeping a mention's type within what its upstream label allows."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .arrays import Bools, Floats
from .paths import lineage
from .tree import TypeTree

_PLACES = ("/location", "/place")
_GROUPS = ("/organization/religion", "/organization/politicalparty")
# What spaCy's English labels, and CoNLL's, allow under `trust_labels`. Letter case is ignored.
TRUSTED = {
    "PERSON": ("/person",),
    "PER": ("/person",),
    "ORG": ("/organization", "/organisation"),
    "GPE": _PLACES,
    "LOC": (*_PLACES, "/building"),
    "FAC": (*_PLACES, "/building"),
    "NORP": ("/other/nationality", *_GROUPS),
    "PRODUCT": ("/product",),
    "EVENT": ("/event",),
    "WORK_OF_ART": ("/art", "/other/award"),
    "LAW": ("/other/law",),
    "LANGUAGE": ("/other/language",),
}


def limit_by_labels(
    tree: TypeTree, probabilities: Floats, labels: Sequence[str], *, trust_labels: bool
) -> Floats:
    """A label that is a top-level type always sets a limit, and an NER's does if it is trusted."""
    masks = {label: _allowed(tree, label, trust_labels) for label in set(labels) if label}
    rows = [row for row, label in enumerate(labels) if masks.get(label) is not None]
    if not rows:
        return probabilities
    ends = tree.end_probabilities(probabilities[rows]) + 1e-30 * tree.can_stop
    ends *= np.array([masks[labels[row]] for row in rows])
    limited = probabilities.copy()
    limited[rows] = tree.sum_descendants(ends / ends.sum(axis=1, keepdims=True))
    return limited


@lru_cache(maxsize=256)
def _allowed(tree: TypeTree, label: str, trust_labels: bool) -> Bools | None:
    if label in tree.index:
        roots: Sequence[str] = (label.lower(),)
    elif not (roots := TRUSTED.get(label, ()) if trust_labels else ()):
        return None
    mask = np.array([not set(lineage(path.lower())).isdisjoint(roots) for path in tree.labels])
    return mask if mask.any() else None
