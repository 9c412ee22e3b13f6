from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from spacy_fnet.induction.cloze import ClozeResult, cloze_test
from spacy_fnet.induction.discovery.learning import (
    NameCounts,
    build_dictionary,
    discover,
    fit_type_system,
)
from spacy_fnet.induction.models.context import encode_slots
from spacy_fnet.induction.models.features import entity_slot, noun_slot
from spacy_fnet.induction.models.type_system import dump_system, load_system
from spacy_fnet.induction.parsing.analysis import DocAnalysis
from spacy_fnet.induction.parsing.shards import ParsedCorpus
from spacy_fnet.induction.settings import MODELS, InductionSettings

THROW = "Zed/PROPN/nsubj/1/B-PERSON threw=throw/VERB/ROOT/1 passes=pass/NOUN/dobj/1"


@pytest.fixture(scope="module")
def findings(parses, grammar):
    return discover(
        ParsedCorpus(sorted(parses.iterdir()), frozenset(range(3, 10))),
        grammar,
        InductionSettings(),
    )


@pytest.fixture(scope="module")
def systems(findings):
    return {name: fit_type_system(findings, InductionSettings(model=name)) for name in MODELS}


@pytest.mark.parametrize("name", MODELS)
def test_an_unknown_name_is_typed_by_what_it_does_and_after_reloading(systems, parse, name):
    [(_, scores)] = systems[name].type_entities(parse(THROW))
    assert systems[name].vocabulary.types[scores.argmax()] == "quarterback"
    assert scores.sum() == pytest.approx(1)
    [(_, reloaded)] = load_system(dump_system(systems[name]), "x").type_entities(parse(THROW))
    assert reloaded == pytest.approx(scores, abs=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_no_evidence_no_type(systems, parse, name):
    assert not list(systems[name].type_entities(parse("Zed/PROPN/ROOT/0/B-PERSON")))


def test_the_default_needs_no_known_verb(systems, parse):
    sentence = parse(THROW.replace("threw=throw", "lobbed=lob"))
    assert not list(systems["vso_net"].type_entities(sentence))
    [(_, scores)] = systems["context"].type_entities(sentence)
    assert systems["context"].vocabulary.types[scores.argmax()] == "quarterback"


def test_cloze_on_held_out_documents(findings, systems, parses):
    held_out = ParsedCorpus(sorted(parses.iterdir()), frozenset(range(3)))
    assert len(list(held_out)) + findings.documents == 90
    results = cloze_test(held_out, findings, systems, InductionSettings())
    assert len(results["context"].ranks) > 20
    assert results["context"].accuracy(0) >= results["most_frequent"].accuracy(0) > 0.5


def test_cloze_measures():
    result = ClozeResult(np.array([0, 0, 1, 1, 1, 1]), np.array([1, 4, 1, 1, 1, 1]))
    assert (result.accuracy(0), result.reciprocal_rank(0), result.accuracy(1)) == (0.5, 0.625, 1)
    assert result.p_value(result._replace(ranks=np.full(6, 2))) == pytest.approx(2 * 0.5**5)


@pytest.mark.parametrize("of_name", [False, True])
def test_a_hidden_noun_leaves_no_trace(findings, parse, of_name):
    def examples(noun):
        document = parse(
            f"{noun}/NOUN/compound/1 Zed/PROPN/nsubj/2/B-PERSON hit/VERB/ROOT/2 ball/NOUN/dobj/2",
            "referee/NOUN/nsubj/1 ran/VERB/ROOT/1",
        )
        analysis = DocAnalysis(document, findings.grammar, findings.vocabulary)
        slot = (
            entity_slot(analysis, analysis.entities[0]) if of_name else noun_slot(analysis.nouns[0])
        )
        made = encode_slots(analysis, [slot])
        return set(made.features.indices), made.nearby_types.tolist(), made.nearby_values.tolist()

    assert examples("coach") == examples("kicker")
    assert examples("coach")[1] == [findings.vocabulary.types.index("referee")]


def test_dictionary_thresholds(findings):
    counts = {("lee", 0): 25, ("lee", 1): 13, ("lee", 2): 4, ("lee", 3): 2, ("acme", 0): 1}
    documents = {("lee", "person"): 3, ("acme", "organization"): 500}
    names = NameCounts(Counter(counts), Counter(documents))
    settings = InductionSettings()
    assert build_dictionary(names, findings.vocabulary, settings) == {"lee": {0: 25, 1: 13, 2: 4}}
    paper = replace(settings, min_count=11)
    assert build_dictionary(names, findings.vocabulary, paper) == {"lee": {0: 25, 1: 13}}
