"""All that a trained model has besides its weights: what its scores mean."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import Bools, Floats
from .calibration import UNCALIBRATED, confidence, fit_weights
from .counts import TypeCounts
from .decoding import Decoder
from .label_evidence import Evidence, EvidenceTable
from .namesakes import Name, share_among_namesakes
from .tree import TypeTree


@dataclass(frozen=True)
class Interpreter:
    """`scale` and `independent` are those of the loss that the weights were trained with."""

    tree: TypeTree
    scale: float
    independent: bool
    calibration: Sequence[Sequence[float]] = ()
    evidence: Evidence = field(default_factory=dict)

    def probabilities(
        self, scores: Floats, labels: Sequence[str], documents: Iterable[list[Name]]
    ) -> Floats:
        logits = self.scale * scores
        if self.evidence and any(labels):
            logits = logits + self._evidence_table.lookup(labels)
        return share_among_namesakes(self.tree, self.tree.probabilities(logits), documents)

    def decode(
        self, decoder: Decoder, scores: Floats, probabilities: Floats
    ) -> list[dict[str, float]]:
        chosen = decoder.choose(self.tree, scores, probabilities, independent=self.independent)
        weights = np.array(self.calibration) if self.calibration else UNCALIBRATED[None]
        calibrated = confidence(self.tree, weights, self._own(scores), probabilities, chosen)
        return decoder.read(self.tree, chosen, calibrated)

    def calibrated(
        self, decoder: Decoder, scores: Floats, probabilities: Floats, gold: Bools
    ) -> "Interpreter":
        chosen = decoder.choose(self.tree, scores, probabilities, independent=self.independent)
        weights = fit_weights(self.tree, self._own(scores), probabilities, chosen, gold)
        return replace(self, calibration=weights.round(4).tolist())

    def _own(self, scores: Floats) -> Floats:
        """A score that has meaning only beside its siblings' says nothing by itself."""
        return scores if self.independent else np.zeros_like(scores)

    @cached_property
    def _evidence_table(self) -> EvidenceTable:
        return EvidenceTable(self.tree, self.evidence)

    def to_json(self) -> dict[str, Any]:
        return {
            "types": list(self.tree.labels),
            "counts": self.tree.counts.to_json(),
            "scale": self.scale,
            "independent": self.independent,
            "calibration": list(self.calibration),
            "evidence": self.evidence,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Interpreter":
        tree = TypeTree(saved["types"], TypeCounts.from_json(saved["counts"]))
        return cls(
            tree, saved["scale"], saved["independent"], saved["calibration"], saved["evidence"]
        )
