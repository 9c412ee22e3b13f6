"""What an upstream NER label, such as `PERSON`, says about each type.

The evidence is log P(label | type) - log P(label | its parent), added to the type's logit.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from .arrays import Bools, Floats
from .tree import TypeTree

LabelEvidence = dict[str, dict[str, float]]

# CoNLL's LOC is OntoNotes' GPE, LOC and FAC together, and a label does not say which scheme it is
# from. So LOC is always read the wide way, and leaves the choice among places to the model.
WIDER_LABELS = {"PER": ("PERSON",), "LOC": ("GPE", "LOC", "FAC")}
# The number of mentions at which a type's own counts weigh as much as its parent's.
SMOOTHING = 20.0
# Below 1, because the model has read the same words as the NER and the two are not independent.
TOP_WEIGHT = 0.7
DEEPER_WEIGHT = 0.3


def fit_evidence(tree: TypeTree, labels: Sequence[str], gold: Bools) -> LabelEvidence:
    """`labels` holds an NER's label for each row of `gold`."""
    evidence = {}
    for label in sorted({*labels, *WIDER_LABELS}):
        has_label = np.isin(labels, [label, *WIDER_LABELS.get(label, ())])
        if not has_label.any():
            continue
        # The last entry is the root's, where a parent of -1 points.
        rate = np.full(len(tree) + 1, has_label.mean())
        for level in tree.levels:
            hits = gold[has_label, level].sum(axis=0) + SMOOTHING * rate[tree.parent[level]]
            rate[level] = hits / (gold[:, level].sum(axis=0) + SMOOTHING)
        ratios = np.where(tree.depth, DEEPER_WEIGHT, TOP_WEIGHT) * np.log(
            rate[:-1] / rate[tree.parent]
        )
        evidence[label] = dict(zip(tree.labels, ratios.round(2).tolist(), strict=True))
    return evidence


class EvidenceTable:
    def __init__(self, tree: TypeTree, evidence: Mapping[str, Mapping[str, float]]) -> None:
        self._row = {label: row for row, label in enumerate(evidence, start=1)}
        self._table = np.array(
            [[ratios.get(path, 0.0) for path in tree.labels] for ratios in ({}, *evidence.values())]
        )

    def knows(self, labels: Sequence[str]) -> Bools:
        return np.array([label in self._row for label in labels], dtype=bool)

    def lookup(self, labels: Sequence[str]) -> Floats:
        """One row for each label. An unknown or empty label says nothing."""
        return self._table[[self._row.get(label, 0) for label in labels]]
