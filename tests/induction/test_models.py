from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from spacy_fnet.induction import storage
from spacy_fnet.induction.cloze import ClozeResult, cloze_test
from spacy_fnet.induction.corpus import Corpus
from spacy_fnet.induction.dictionary import build_dictionary
from spacy_fnet.induction.examples import make_examples
from spacy_fnet.induction.features import entity_slot, noun_slot
from spacy_fnet.induction.harvest import Harvest
from spacy_fnet.induction.learning import fit, gather
from spacy_fnet.induction.reading import Reading
from spacy_fnet.induction.settings import MODELS, Settings

THROW = "Zed/PROPN/nsubj/1/B-PERSON threw=throw/VERB/ROOT/1 passes=pass/NOUN/dobj/1"


@pytest.fixture(scope="module")
def evidence(parses, grammar):
    return gather(Corpus(sorted(parses.iterdir()), frozenset(range(3, 10))), grammar, Settings())


@pytest.fixture(scope="module")
def systems(evidence):
    return {name: fit(evidence, Settings(model=name)) for name in MODELS}


@pytest.mark.parametrize("name", MODELS)
def test_an_unknown_name_is_typed_by_what_it_does_and_after_reloading(systems, parse, name):
    [(_, scores)] = systems[name].type_entities(parse(THROW))
    assert systems[name].vocabulary.types[scores.argmax()] == "quarterback"
    assert scores.sum() == pytest.approx(1)
    [(_, reloaded)] = storage.load(storage.dump(systems[name]), "x").type_entities(parse(THROW))
    assert reloaded == pytest.approx(scores, abs=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_no_evidence_no_type(systems, parse, name):
    assert not list(systems[name].type_entities(parse("Zed/PROPN/ROOT/0/B-PERSON")))


def test_the_default_needs_no_known_verb(systems, parse):
    sentence = parse(THROW.replace("threw=throw", "lobbed=lob"))
    assert not list(systems["vso_net"].type_entities(sentence))
    [(_, scores)] = systems["context"].type_entities(sentence)
    assert systems["context"].vocabulary.types[scores.argmax()] == "quarterback"


def test_cloze_on_held_out_documents(evidence, systems, parses):
    held_out = Corpus(sorted(parses.iterdir()), frozenset(range(3)))
    assert len(list(held_out)) + evidence.documents == 90
    results = cloze_test(held_out, evidence, systems, Settings())
    assert len(results["context"].ranks) > 20
    assert results["context"].accuracy(0) >= results["most_frequent"].accuracy(0) > 0.5


def test_cloze_measures():
    result = ClozeResult(np.array([0, 0, 1, 1, 1, 1]), np.array([1, 4, 1, 1, 1, 1]))
    assert (result.accuracy(0), result.reciprocal_rank(0), result.accuracy(1)) == (0.5, 0.625, 1)
    assert result.p_value(result._replace(ranks=np.full(6, 2))) == pytest.approx(2 * 0.5**5)


@pytest.mark.parametrize("of_name", [False, True])
def test_a_hidden_noun_leaves_no_trace(evidence, parse, of_name):
    def examples(noun):
        document = parse(
            f"{noun}/NOUN/compound/1 Zed/PROPN/nsubj/2/B-PERSON hit/VERB/ROOT/2 ball/NOUN/dobj/2",
            "referee/NOUN/nsubj/1 ran/VERB/ROOT/1",
        )
        reading = Reading(document, evidence.grammar, evidence.vocabulary)
        slot = entity_slot(reading, reading.entities[0]) if of_name else noun_slot(reading.nouns[0])
        made = make_examples(reading, [slot])
        return set(made.features.indices), made.echo_types.tolist(), made.echo_values.tolist()

    assert examples("coach") == examples("kicker")
    assert examples("coach")[1] == [evidence.vocabulary.types.index("referee")]


def test_dictionary_thresholds(evidence):
    counts = {("lee", 0): 25, ("lee", 1): 13, ("lee", 2): 4, ("lee", 3): 2, ("acme", 0): 1}
    documents = {("lee", "person"): 3, ("acme", "organization"): 500}
    found = Harvest(Counter(counts), Counter(documents))
    settings = Settings()
    assert build_dictionary(found, evidence.vocabulary, settings) == {"lee": {0: 25, 1: 13, 2: 4}}
    paper = replace(settings, min_count=11)
    assert build_dictionary(found, evidence.vocabulary, paper) == {"lee": {0: 25, 1: 13}}
