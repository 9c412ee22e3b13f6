"""EM over subject-verb-object triples whose types are hidden. A structure is data (settings.py)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

# Tables over one side of the verb are multiplied there first, where there are few combinations.
SIDES = ("vsS", "voO", "vso")
UNKNOWN = 0  # the symbol of an unknown name
UNSEEN = 1e-9  # keeps a ranking by the other tables where one has never seen a combination

Values = Mapping[str, np.ndarray]


@dataclass
class Lattice:
    """Every pair of types that each triple may have; those of a triple lie together."""

    starts: np.ndarray
    emission: np.ndarray
    values: Values


@dataclass
class Table:
    codes: np.ndarray  # sorted
    probabilities: np.ndarray


def build_lattice(triples: np.ndarray, emissions: csr_array) -> Lattice:
    """`triples` has rows of subject symbol, verb, object symbol; `emissions` a row a symbol."""
    subjects, verbs, objects = triples.T
    first = emissions[subjects]
    spread = np.diff(first.indptr)
    second = emissions[np.repeat(objects, spread)]
    widths = np.diff(second.indptr)
    starts = second.indptr[first.indptr]
    sizes = np.diff(starts)
    values = {
        "s": np.repeat(first.indices, widths),
        "v": np.repeat(verbs.astype(np.int32), sizes),
        "o": second.indices,
        "S": np.repeat(subjects == UNKNOWN, sizes),
        "O": np.repeat(objects == UNKNOWN, sizes),
    }
    return Lattice(starts[:-1], np.repeat(first.data, widths) * second.data, values)


def fit(
    lattice: Lattice,
    counts: np.ndarray,
    structure: Sequence[str],
    sizes: Mapping[str, int],
    rounds: int,
    tolerance: float = 1e-6,
) -> tuple[list[Table], list[float]]:
    """The learned tables, and the log-likelihood at the start of each round."""
    uses = [(table, use) for table, tied in enumerate(structure) for use in _uses(tied)]
    side_of = {use: next(side for side in SIDES if set(use) <= set(side)) for _, use in uses}
    sides = {
        side: _distinct(side, lattice.values, sizes) for side in dict.fromkeys(side_of.values())
    }
    tables, rows, parents = [], {}, []
    for tied in structure:
        codes = [_encode(use, sides[side_of[use]][0], sizes) for use in _uses(tied)]
        distinct, inverse = _unique(np.concatenate(codes))
        rows |= zip(_uses(tied), np.split(inverse, np.cumsum([*map(len, codes)])), strict=False)
        parents.append(_unique(distinct // sizes[tied[0]])[1])
        tables.append(Table(distinct, _normalise(np.ones(len(distinct)), parents[-1])))

    spread = np.diff(lattice.starts, append=len(lattice.emission))
    history: list[float] = []
    for _ in range(rounds):
        products: dict[str, np.ndarray] = {}
        for table, use in uses:
            factor = tables[table].probabilities[rows[use]]
            side = side_of[use]
            products[side] = products[side] * factor if side in products else factor
        joint = lattice.emission.astype(np.float64)
        for side, product in products.items():
            joint *= product.take(sides[side][1])
        likelihoods = np.add.reduceat(joint, lattice.starts)
        history.append(float(counts @ np.log(likelihoods)))
        if len(history) > 1 and history[-1] - history[-2] < tolerance * abs(history[-1]):
            break
        joint *= np.repeat(counts / likelihoods, spread)
        expected = {side: np.bincount(cells, joint) for side, (_, cells) in sides.items()}
        for table, tied in enumerate(structure):
            parts = (
                np.bincount(rows[use], expected[side_of[use]], len(parents[table]))
                for use in _uses(tied)
            )
            tables[table].probabilities = _normalise(sum(parts), parents[table])
    return tables, history


def probability(
    values: Values, structure: Sequence[str], tables: Sequence[Table], sizes: Mapping[str, int]
) -> np.ndarray:
    """The product of the tables over each row of `values`, leaving out variables not given."""
    product = np.ones(len(values["v"]))
    for tied, table in zip(structure, tables, strict=True):
        for use in _uses(tied):
            if set(use) <= values.keys():
                codes = _encode(use, values, sizes)
                rows = np.searchsorted(table.codes, codes).clip(max=len(table.codes) - 1)
                product *= UNSEEN + table.probabilities[rows] * (table.codes[rows] == codes)
    return product


def _uses(tied: str) -> list[str]:
    """Each use of a table as its variables, with the child last."""
    return [use[2:] + use[0] for use in tied.split("=")]


def _encode(variables: str, values: Values, sizes: Mapping[str, int]) -> np.ndarray:
    codes = values[variables[0]].astype(np.int64)
    for variable in variables[1:]:
        codes *= sizes[variable]
        codes += values[variable]
    return codes


def _distinct(
    variables: str, values: Values, sizes: Mapping[str, int]
) -> tuple[Values, np.ndarray]:
    """The combinations of some variables that occur, and which one each row has."""
    codes, inverse = _unique(_encode(variables, values, sizes))
    columns = np.unravel_index(codes, [sizes[variable] for variable in variables])
    return dict(zip(variables, columns, strict=True)), inverse


def _unique(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` with its inverse, but without sorting where the codes are dense."""
    if codes.max() > 4 * len(codes):
        return np.unique(codes, return_inverse=True)
    present = np.zeros(codes.max() + 1, dtype=bool)
    present[codes] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[codes]


def _normalise(expected: np.ndarray, parents: np.ndarray) -> np.ndarray:
    totals = np.bincount(parents, expected)
    return expected / np.maximum(totals, np.finfo(float).tiny)[parents]
