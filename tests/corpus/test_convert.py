import json
import re
from pathlib import Path

import pytest
from spacy.vocab import Vocab

from spacy_fnet.annotations import gold_mentions, is_partial
from spacy_fnet.io.shards import read_docs

ASSETS = Path(__file__).parents[2] / "assets"


@pytest.fixture
def convert(run_cli, tmp_path):
    def run(content, *options):
        if not isinstance(content, str):
            content = "\n".join(map(json.dumps, content))
        (tmp_path / "in.txt").write_text(content, encoding="utf-8")
        result = run_cli("convert", tmp_path / "in.txt", tmp_path / "out.spacy", *options)
        if result.exit_code == 0:
            result.docs = list(read_docs(tmp_path / "out.spacy", Vocab()))
        return result

    return run


def afet(words, *mentions):
    keys = "start", "end", "labels"
    return {"tokens": words, "mentions": [dict(zip(keys, m, strict=True)) for m in mentions]}


def named(doc):
    return {doc[start:end].text: types for (start, end), types in gold_mentions(doc).items()}


def test_statistics_and_what_was_dropped(convert):
    result = convert(
        [
            afet(["Ann", "Lee", "ran"], (0, 2, ["/a", "/a/b/c"]), (1, 2, ["/a"]), (1, 2, ["/ab"])),
            afet(["Bo", "ran"], (-1, 1, ["/a"]), (1, 9, ["/a"]), (1, 1, ["/a"]), (0, 1, [])),
            afet(["Rain", "fell"]),
            afet([]),
        ]
    )
    assert [named(doc) for doc in result.docs] == [
        {"Ann Lee": ["/a/b/c"], "Lee": ["/a", "/ab"]},
        {},
        {},
    ]
    assert [is_partial(doc) for doc in result.docs] == [False, True, False]
    assert all(len(list(doc.sents)) == 1 and not doc.ents for doc in result.docs)
    for line in [
        "Docs +3\nMentions +2\nTypes +4\nDepth +3\nClean +50.00%",
        r"outside the text: 2 \(first at line 2\)",
        "empty mentions: 1",
        "no type: 1",
        "no text: 1",
        "repeated mentions: 1",
    ]:
        assert re.search(line, result.stdout), line


def test_escapes_and_empty_tokens(convert):
    words = ["-LRB-", "", "``", "Up", "''", "-RRB-"]
    (doc,) = convert([afet(words, (3, 4, ["/film"]))], "--partial").docs
    assert (doc.text, named(doc), is_partial(doc)) == ('( " Up " )', {"Up": ["/film"]}, True)


def test_chinese_has_spaces_only_between_latin_words(convert):
    (doc,) = convert([afet(["在", "new", "york", "住", "."], (1, 3, ["/a"]))], "--lang", "zh").docs
    assert (doc.text, named(doc)) == ("在new york住.", {"new york": ["/a"]})


def test_character_offsets_need_not_fit_the_tokens(convert):
    text = " An ExxonMobil  deal\nin Rome "
    spans = [{"start": 4, "end": 9, "label": "org/oil"}, {"start": 23, "end": 29, "label": "/city"}]
    result = convert([{"text": text, "spans": spans}, {"text": "No", "answer": "reject"}])
    (doc,) = result.docs
    assert (doc.text, named(doc)) == (text, {"Exxon": ["/org/oil"], "Rome": ["/city"]})
    assert 'records answered "reject": 1' in result.stdout


def test_a_hierarchy_places_bare_names_and_cuts_back_other_types(convert, tmp_path):
    (tmp_path / "types").write_text("/Med/Drug_Vaccine\n/Person/Other\n/Place/Other\n")
    options = "--hierarchy", tmp_path / "types"
    result = convert("a B-drug/vaccine\nb B-/Person/Chef\nc B-Animal\n", *options)
    assert named(result.docs[0]) == {"a": ["/Med/Drug_Vaccine"], "b": ["/Person"]}
    assert "hierarchy lacks: /Person/Chef (1), Animal (1)" in result.stdout
    result = convert("a O\n\nb B-Other\n", *options)
    assert "line 3: 'Other' could be /Person/Other or /Place/Other" in result.stderr


def test_dev_is_a_seeded_share_with_no_sentence_of_train(convert, tmp_path):
    def split(seed):
        records = [afet([str(number)], (0, 1, ["/a"])) for number in range(100)] * 2
        train = convert(records, "--dev", tmp_path / "d.spacy", "--dev-share", 0.2, "--seed", seed)
        dev = read_docs(tmp_path / "d.spacy", Vocab())
        return [doc.text for doc in train.docs], [doc.text for doc in dev]

    train, dev = split(1)
    assert (len(train), len(dev)) == (160, 40)
    assert set(train).isdisjoint(dev)
    assert split(1)[1] == dev != split(2)[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--dev", "out.spacy"], "would overwrite"),
        (["--dev", "dev.json"], "ends in .spacy"),
        (["--dev-share", "10"], "between 0 and 1"),
        (["--dev-share", "0.01"], "would hold no mention"),
        (["--lang", "klingon"], "--lang klingon"),
    ],
)
def test_bad_options_write_nothing(convert, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    assert message in convert("[Ann](/person) ran", *options).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]


def test_the_input_is_never_the_output(run_cli, tmp_path):
    path = tmp_path / "in.spacy"
    path.write_text("Ann B-PER")
    assert "would overwrite" in run_cli("convert", path, path).stderr
    assert path.read_text() == "Ann B-PER"


@pytest.mark.parametrize("name", ["sample_train.txt", "sample_dev.txt"])
def test_the_sample_has_every_type_of_its_hierarchy(convert, name):
    result = convert((ASSETS / name).read_text("utf-8"), "--hierarchy", ASSETS / "hierarchy.txt")
    assert re.search("Types +16\n", result.stdout)
    assert "Dropped nothing." in result.stdout


def test_the_report_shows_how_the_file_was_read(convert):
    result = convert("1\tRain\tO\n\n1\tAda\tB-PER\n2\t\x1b[2Jran\tO\n")
    assert "as conll.\nWords are from column 2, and tags from 3.\n" in result.stdout
    assert "Example: [Ada](/PER) [2Jran\n" in result.stdout


def test_a_dev_file_that_was_not_named_is_not_replaced(convert, tmp_path):
    content, dev = "[Ann](/a) ran\n[Bo](/a) sat", tmp_path / "out_dev.spacy"
    dev.write_text("mine")
    assert f"--dev {dev}" in convert(content, "--dev-share", 0.5).stderr
    assert dev.read_text() == "mine"
    convert(content, "--dev-share", 0.5, "--dev", dev)
    assert len(list(read_docs(dev, Vocab()))) == 1


def test_a_folder_in_another_encoding(run_cli, tmp_path):
    folder, output = tmp_path / "brat", tmp_path / "out.spacy"
    folder.mkdir()
    files = {"a.txt": "Zoë ran", "a.ann": "T1\tPER 0 3\tZoë", "b.txt": "Unread", "b.ann": ""}
    for name, content in {**files, "annotation.conf": "[entities]"}.items():
        (folder / name).write_text(content, encoding="cp1252")
    assert "--encoding" in run_cli("convert", folder, output).stderr
    result = run_cli("convert", folder, output, "--encoding", "cp1252")
    assert "other files in the folder: 1" in result.stdout
    docs = [(named(doc), is_partial(doc)) for doc in read_docs(output, Vocab())]
    assert docs == [({"Zoë": ["/PER"]}, False), ({}, True)]
