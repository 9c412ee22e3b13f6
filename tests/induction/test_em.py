from collections import Counter, defaultdict
from itertools import product
from math import log, prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from spacy_fnet.induction.models import em
from spacy_fnet.induction.settings import STRUCTURES

STATES, VERBS, SYMBOLS = 4, 3, 5
SIZES = {"s": STATES, "v": VERBS, "o": STATES, "S": 2, "O": 2}

# The same models written out by hand: each gives the (table, parents, child) of its factors.
UNKNOWNS = lambda s, o, S, O: [("S", s, S), ("O", o, O)]  # noqa: E731, E741
BY_HAND = {
    "most_frequent": lambda s, v, o, *_: [("v", (), v), ("s", v, s), ("o", v, o)],
    "svo_chain": lambda s, v, o, first, second: [
        *[("s", (), s), ("v", s, v), ("o", v, o)],
        *[("UNK", s, first), ("UNK", o, second)],
    ],
    "vso_chain": lambda s, v, o, *u: [("v", (), v), ("s", v, s), ("o", s, o), *UNKNOWNS(s, o, *u)],
    "svo_net": lambda s, v, o, *u: [
        ("s", (), s),
        ("v", s, v),
        ("o", (s, v), o),
        *UNKNOWNS(s, o, *u),
    ],
    "vso_net": lambda s, v, o, *u: [
        ("v", (), v),
        ("s", v, s),
        ("o", (v, s), o),
        *UNKNOWNS(s, o, *u),
    ],
}

symbol = st.integers(0, SYMBOLS - 1)
corpora = st.dictionaries(
    st.tuples(symbol, st.integers(0, VERBS - 1), symbol), st.integers(1, 9), min_size=1
)
emission_row = st.lists(st.sampled_from([0, 0, 0.1, 0.5, 1.0]), min_size=STATES, max_size=STATES)
emission_tables = st.lists(emission_row.filter(any), min_size=SYMBOLS, max_size=SYMBOLS)


@pytest.fixture(autouse=True, scope="module")
def several_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(em, "BLOCK", 3)
        yield


def fit(name, corpus, emissions, rounds):
    lattice = em.build_lattice(np.array(list(corpus)), csr_array(np.array(emissions, dtype=float)))
    counts = np.array(list(corpus.values()))
    return em.fit(lattice, counts, STRUCTURES[name], SIZES, rounds, tolerance=-np.inf)


def normalised(counts):
    totals = Counter()
    for (table, parents, _), count in counts.items():
        totals[table, parents] += count
    return {key: count / totals[key[:2]] for key, count in counts.items()}


def brute_force(name, corpus, emissions, rounds):
    readings = {
        (first, verb, second): [
            (weight, BY_HAND[name](s, verb, o, first == em.UNKNOWN, second == em.UNKNOWN))
            for s, o in product(range(STATES), repeat=2)
            if (weight := emissions[first][s] * emissions[second][o])
        ]
        for first, verb, second in corpus
    }
    table = normalised({key: 1 for all_ in readings.values() for _, keys in all_ for key in keys})
    history = []
    for _ in range(rounds):
        expected, likelihood = defaultdict(float), 0
        for triple, count in corpus.items():
            joints = [weight * prod(map(table.get, keys)) for weight, keys in readings[triple]]
            likelihood += count * log(sum(joints))
            for joint, (_, keys) in zip(joints, readings[triple], strict=True):
                for key in keys:
                    expected[key] += count * joint / sum(joints)
        table = normalised(expected)
        history.append(likelihood)
    return table, history


@pytest.mark.parametrize("name", STRUCTURES)
@settings(max_examples=25)
@given(corpora, emission_tables)
def test_agrees_with_enumeration(name, corpus, emissions):
    tables, history = fit(name, corpus, emissions, rounds=3)
    expected, expected_history = brute_force(name, corpus, emissions, rounds=3)
    assert history == pytest.approx(expected_history)

    grid = list(product(*(range(size) for size in SIZES.values())))
    values = dict(zip(SIZES, np.array(grid).T, strict=True))
    joints = [prod(expected.get(key, 0) for key in BY_HAND[name](*row)) for row in grid]
    assert em.probability(values, STRUCTURES[name], tables, SIZES) == pytest.approx(
        joints, abs=1e-7
    )


@pytest.mark.parametrize("name", STRUCTURES)
@settings(max_examples=25)
@given(corpora, emission_tables)
def test_likelihood_never_falls(name, corpus, emissions):
    _, history = fit(name, corpus, emissions, rounds=30)
    assert len(history) == 30
    assert np.diff(history).min() > -1e-9


def test_stops_once_converged():
    lattice = em.build_lattice(np.array([[1, 0, 2], [1, 0, 3]]), csr_array(np.eye(4)))
    _, history = em.fit(lattice, np.array([3, 1]), STRUCTURES["vso_net"], SIZES, rounds=30)
    assert len(history) == 3
