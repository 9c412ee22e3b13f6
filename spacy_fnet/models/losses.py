"""The registered losses."""

from spacy.util import registry

from ..layers.losses import Loss
from ..layers.losses.hinge import PartialHinge
from ..layers.losses.ranking import Margin, Ranking
from ..layers.losses.softmax import TreeSoftmax


@registry.losses("spacy_fnet.PartialHinge.v1")
def partial_hinge(all_clean: bool = False) -> Loss:
    return PartialHinge(all_clean)


@registry.losses("spacy_fnet.TreeSoftmax.v1")
def tree_softmax(balance: float = 0.0) -> Loss:
    return TreeSoftmax(balance)


@registry.losses("spacy_fnet.Ranking.v1")
def ranking(margin: Margin = "cooccurrence") -> Loss:
    return Ranking(margin)
