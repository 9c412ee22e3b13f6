import json
import re
from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_fnet.annotations import gold_mentions, is_partial
from spacy_fnet.corpus.labels import LabelResolver
from spacy_fnet.distant.gazetteer import Gazetteer
from spacy_fnet.distant.labeller import MAX_DOC_WORDS, Labeller
from spacy_fnet.distant.tokenising import SentenceSplitter
from spacy_fnet.errors import UserError
from spacy_fnet.io.shards import read_docs

ASSETS = Path(__file__).parents[2] / "assets"
NAMES = """May; Bush; Washington; New York; York; New York Times; The Who; It; The; US; NATO; Toyota
Paris; Acme Inc.; O'Neil; Jean-Paul Roux; iPhone; aspirin; Bank of America; de Gaulle; Zoë Ash"""


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


@pytest.fixture
def load(tmp_path):
    def read(content):
        (tmp_path / "names").write_bytes(content.encode())
        return Gazetteer(tmp_path / "names", LabelResolver())

    return read


def listing(names):
    return "name,types\n" + "".join(f"{name},/a\n" for name in re.split("; |\n", names))


def marked(gazetteer, nlp, *texts):
    return [
        " ".join(text.words[start:end])
        for text in Labeller(gazetteer, nlp)(texts)
        for start, end in sorted(text.mentions)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("You may trim the bush.", []),
        ("Bush met May in Paris. A bush may grow.", ["Bush", "May", "Paris"]),
        ('May I ask? He said, "May we go?" The end. It rained.', []),
        ("May said no. May resigned.", ["May", "May"]),
        ("It opened in May, on 3 May or May 4.", []),
        ("Bush fires spread. A bush, that bush and this bush burned.", []),
        ("She read the New York Times in New York.", ["New York Times", "New York"]),
        ("Parisian Yorkshire Toyotas", []),
        ("The Washington Redskins won at the University of Washington.", []),
        ("Denzel Washington sang. North York grew. Paris-Roubaix began.", []),
        ("In Washington, President Bush told Toyota Monday.", ["Washington", "Bush", "Toyota"]),
        ("Toyota President Bush's Paris-based staff", ["Toyota", "Bush", "Paris"]),
        ("Shares of Toyota rose. Bank of Paris fell.", ["Toyota"]),
        ("In Paris I slept.", ["Paris"]),
        ("TOYOTA MAY OPEN PLANT IN NEW YORK", ["TOYOTA", "NEW YORK"]),
        ("TOYOTA SHUTS PLANT\nParis is next.", ["TOYOTA", "Paris"]),
        ("Tell us if the US or Nato saw Us.", ["US", "Nato"]),
        ("They saw The Who, not the who.", ["The Who"]),
        ("The car is new york made.", []),
        ("He joined Acme Inc and met O’Neil.", ["Acme Inc", "O’Neil"]),
        ("Ask Jean-Paul Roux or de Gaulle.", ["Jean - Paul Roux", "de Gaulle"]),
        ("Aspirin helps, so take aspirin, says my iPhone.", ["Aspirin", "aspirin", "iPhone"]),
        ("She left Bank of\nAmerica for New\u00a0York.", ["Bank of America", "New York"]),
        ("Ask Zoe\u0308 Ash.", ["Zoe\u0308 Ash"]),
    ],
)
def test_what_is_marked(load, nlp, text, expected):
    assert marked(load(listing(NAMES)), nlp, text, "See Paris.") == [*expected, "Paris"]


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_a_list_that_keeps_no_case(load, nlp, case):
    gazetteer = load(case(listing("New York; Bush; May; Paris; Ohio")))
    text = "Bush flew from New York to Paris and Ohio. A bush may grow."
    assert marked(gazetteer, nlp, text) == ["Bush", "New York", "Paris", "Ohio"]


def test_a_lower_case_list_may_mix_names_and_common_nouns(load, nlp):
    gazetteer = load("name,type\nbath,/city\nleeds,/city\naspirin,/drug\n")
    text = "In Leeds she took aspirin and a bath, then drove to Bath."
    assert marked(gazetteer, nlp, text) == ["Leeds", "aspirin", "Bath"]


def test_text_that_keeps_no_case(load, nlp):
    texts = ["the bush may grow"] * 100 + ["we flew to new york"]
    assert marked(load(listing(NAMES)), nlp, *texts) == ["new york"]


def test_chinese_takes_the_longest_name_not_the_first(load):
    gazetteer = load(listing("在北; 北京; 北京大学; IBM"))
    assert marked(gazetteer, spacy.blank("zh"), "他在北京大学读书。她去了IBM。") == [
        "北 京 大 学",
        "IBM",
    ]


def test_endless_text_is_cut_between_names(load, nlp):
    docs = list(Labeller(load(listing(NAMES)), nlp)(["and New York Times , " * 200]))
    assert max(len(doc.words) for doc in docs) <= MAX_DOC_WORDS + 2
    names = [doc.words[start:end] for doc in docs for start, end in doc.mentions]
    assert names == [["New", "York", "Times"]] * 200


def test_tokens_are_spacys(nlp):
    text = (
        """Mr. O'Neil (of "Acme Inc."), cannot pay $1,200.50, etc.; see a.com/x, Calif. in 1999."""
    )
    words = [word for sentence in SentenceSplitter(nlp)(text) for word in sentence.words]
    assert words == [token.text for token in nlp(text)]


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*"a.!\"') \n北é-", "Mr.", "cannot", "Id", " Go "]), max_size=30))
def test_sentences_keep_every_character(nlp, pieces):
    text = "".join(pieces)
    sentences = list(SentenceSplitter(nlp)(text))
    assert "".join(word for words, _ in sentences for word in words) == "".join(text.split())
    assert all(len(words) == len(spaces) > 0 for words, spaces in sentences)


@pytest.mark.parametrize(
    "content",
    [
        "name,types,aliases\nJordan,/place; /person/athlete,MJ|Air J\n",
        "name,type\nJordan,/place\nJordan,person/athlete\nJordan,/person\n"
        'MJ,/place /person/athlete\nAir J,"/place, /person/athlete"',
        '\ufeffNames;;\r\n\r\nAlias;Name;Type\r\n;;\r\n"MJ; Air J";Jordan;/place|/person/athlete',
        "NAME\tTYPES\tALIASES\tnote\n Jordan \t/place;/person/athlete;\tMJ;Air J\tx\n",
        '{"name": "Jordan", "types": ["/place", "/person/athlete"], "aliases": ["MJ", "Air J"]}',
        '\n{"Name": "Jordan", "type": "/place;/person/athlete", "aliases": "MJ|Air J"}\n',
    ],
)
def test_ways_of_writing_one_gazetteer(load, content):
    names = dict(spelling for spellings in load(content).index.values() for spelling in spellings)
    assert names == dict.fromkeys(["Jordan", "MJ", "Air J"], ("/person/athlete", "/place"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,kind\nRome,/city", "no column is named 'types'"),
        ("Rome,/city", "No header row names 'name'"),
        ("name,types\n", "no rows"),
        ("name,types\nRome,\n", "1 rows with no type"),
        ("name,types\nRome, Italy,/city\n", "line 2: The row has 3 cells"),
        ('{"name": "Rome", "types": ["/city"]}\n{"name": "Oslo"}', "line 2: expected an object"),
        ('{"name": "Rome", "types": [3]}', "line 1: .* lists of strings"),
    ],
)
def test_bad_gazetteers(load, content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def test_entity_ruler_patterns(load, nlp):
    patterns = [
        "Paris",
        [{"LOWER": "ada"}, {"ORTH": "B.", "OP": "?"}, {"lower": {"IN": ["roe", "doe"]}}],
        [{"LOWER": "bo"}, {"IS_TITLE": True}],
    ]
    gazetteer = load("\n".join(json.dumps({"label": "X", "pattern": each}) for each in patterns))
    text = "In Paris, Ada Roe met Ada B. Doe and Bo Li."
    assert marked(gazetteer, nlp, text) == ["Paris", "Ada Roe", "Ada B. Doe"]
    assert gazetteer.skipped == {"patterns that are more than words": 1}


def test_files_in_another_encoding(run_cli, tmp_path):
    files = tmp_path / "in.txt", tmp_path / "names.csv", tmp_path / "out.spacy"
    files[0].write_text("We met Zoë.", encoding="cp1252")
    files[1].write_text("name;type\nZoë;/person", encoding="cp1252")
    assert "--encoding" in run_cli("label", *files).stderr
    assert "Commonest names: Zoë (1)" in run_cli("label", *files, "--encoding", "cp1252").stdout


def test_the_command_writes_a_corpus_and_a_report(run_cli, tmp_path):
    texts, names, output = tmp_path / "in.jsonl", tmp_path / "names.csv", tmp_path / "out.spacy"
    texts.write_text(json.dumps({"body": "Jordan won. Rain fell. We saw Rome, at last."}))
    names.write_text("name,types\nJordan,/a/b;/c\nRome,/a/d\nOslo,/e\nBo,\n")
    result = run_cli("label", texts, names, output, "--text-field", "body")
    docs = list(read_docs(output, Vocab()))
    assert [(doc.text, gold_mentions(doc), is_partial(doc)) for doc in docs] == [
        ("Jordan won.", {(0, 1): ["/a/b", "/c"]}, True),
        ("We saw Rome, at last.", {(2, 3): ["/a/d"]}, True),
    ]
    for line in [
        "Noisy +50.00%",
        r"2 of 3 \(66.7%\) sentences .* 2 of 3 \(66.7%\) names",
        "Types with no match: /e\n",
        "only in noisy mentions: /a/b, /c\n",
        "rows with no type: 1",
    ]:
        assert re.search(line, result.stdout), line

    texts.write_text(json.dumps({"text": "Rain fell."}))
    assert "None of the 3 names" in run_cli("label", texts, names, output).stderr
    assert len(list(read_docs(output, Vocab()))) == 2


def test_the_sample_covers_its_hierarchy(run_cli, tmp_path):
    files = ASSETS / "texts.txt", ASSETS / "gazetteer.csv", tmp_path / "out.spacy"
    result = run_cli("label", *files, "--hierarchy", ASSETS / "hierarchy.txt")
    assert "Types with no match: none" in result.stdout
