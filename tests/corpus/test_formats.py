import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_fnet.corpus.conversion import Converter
from spacy_fnet.corpus.formats import READERS, format_named
from spacy_fnet.corpus.formats.detect import detect_format
from spacy_fnet.corpus.formats.tags import tagged_mentions
from spacy_fnet.corpus.labels import LabelResolver
from spacy_fnet.errors import UserError

CONVERTER = Converter(LabelResolver())
TYPES = ["/person/actor", "/location/park", "/art/film"]


def read(path):
    texts = CONVERTER(READERS[detect_format(path)](path), path)
    return [(text.words, text.mentions) for text in texts]


def tags_of(words, mentions, first, rest):
    tags = ["O"] * len(words)
    for (start, end), (path,) in mentions.items():
        tags[start:end] = [first(path)] + [rest(path)] * (end - start - 1)
    return tags


def dashed(path):
    return path[1:].replace("/", "-")


def as_afet(words, mentions):
    marked = [{"start": s, "end": e, "labels": types} for (s, e), types in mentions.items()]
    return [json.dumps({"tokens": words, "mentions": marked})]


def as_conll(words, mentions):
    tags = tags_of(words, mentions, "B-{}".format, "I-{}".format)
    return ["# id 1a\tdomain=en", *map("{} _ _ {}".format, words, tags), ""]


def as_fewnerd(words, mentions):
    return [*map("{}\t{}".format, words, tags_of(words, mentions, dashed, dashed)), ""]


def as_shimaoka(words, mentions):
    return [f"{s}\t{e}\t{' '.join(words)}\t{path}\tfeature" for (s, e), (path,) in mentions.items()]


def as_open_entity(words, mentions):
    fields = "left_context_token", "mention_span", "right_context_token", "y_str"
    return [
        json.dumps(dict(zip(fields, (words[:s], " ".join(words[s:e]), words[e:], y), strict=True)))
        for (s, e), y in mentions.items()
    ]


def as_prodigy(words, mentions):
    spans = [
        {"start": len(" ".join([*words[:s], ""])), "end": len(" ".join(words[:e])), "label": path}
        for (s, e), (path,) in mentions.items()
    ]
    return [json.dumps({"text": " ".join(words), "spans": spans})]


def as_inline(words, mentions):
    words = list(words)
    for (start, end), (path,) in mentions.items():
        words[start] = f"[{words[start]}"
        words[end - 1] += f"]({path})"
    return [" ".join(words)]


WRITERS = {
    "afet": as_afet,
    "conll": as_conll,
    "fewnerd": as_fewnerd,
    "shimaoka": as_shimaoka,
    "openentity": as_open_entity,
    "prodigy": as_prodigy,
    "inline": as_inline,
}
WORD = st.sampled_from(["Zoë", "O", "#", "{", '"', "it", "7", ",", "北京", "ran"])


@st.composite
def sentences(draw):
    words, mentions = draw(st.lists(WORD, max_size=2)), {}
    for name in draw(st.lists(st.lists(WORD, min_size=1, max_size=3), min_size=1, max_size=3)):
        mentions[len(words), len(words) + len(name)] = (draw(st.sampled_from(TYPES)),)
        words += [*name, draw(WORD)]
    return words, mentions


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=30)
@given(
    corpus=st.lists(sentences(), min_size=1, max_size=3, unique_by=lambda item: tuple(item[0])),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    zipped=st.booleans(),
)
def test_each_format_is_recognised_and_read(
    tmp_path_factory, name, corpus, newline, encoding, zipped
):
    data = newline.join(line for item in corpus for line in WRITERS[name](*item)).encode(encoding)
    path = tmp_path_factory.mktemp(name) / ("corpus.gz" if zipped else "corpus")
    path.write_bytes(gzip.compress(data) if zipped else data)
    assert detect_format(path) == name
    assert read(path) == corpus


@pytest.mark.parametrize("name", ["shimaoka", "openentity"])
def test_a_sentence_is_merged_even_where_its_lines_are_apart(tmp_path, name):
    first = ["Ann", "left", "Rome"], {(0, 1): ("/person",), (2, 3): ("/place",)}
    second = ["Bo", "ran"], {(0, 1): ("/person",)}
    early, late = WRITERS[name](*first)
    (tmp_path / "in").write_text("\n".join([early, *WRITERS[name](*second), late]))
    assert read(tmp_path / "in") == [first, second]


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("B-X I-X B-X O I-X", [(0, 2, ("X",)), (2, 3, ("X",)), (4, 5, ("X",))]),
        ("B-X I-Y", [(0, 1, ("X",)), (1, 2, ("Y",))]),
        ("B-X E-X S-X U-X", [(0, 2, ("X",)), (2, 3, ("X",)), (3, 4, ("X",))]),
        ("B-/a/b,/a I-/a,/a/b", [(0, 2, ("/a", "/a/b"))]),
        ("person-artist/author person-artist/author", [(0, 2, ("/person/artist_author",))]),
        ("B-Medication/Vaccine", [(0, 1, ("Medication_Vaccine",))]),
        ("B-creative-work", [(0, 1, ("creative-work",))]),
        ("vehicle-car", [(0, 1, ("/vehicle/car",))]),
    ],
)
def test_tags(tags, expected):
    assert tagged_mentions(tags.split()) == expected


def test_conll_comments_and_document_marks(tmp_path):
    lines = "-DOCSTART- -X- O\n\n# text = Vitamin O\n# a note\n#win NN O\n# SYM O\nAnn NNP B-PER\n"
    (tmp_path / "in").write_text(lines)
    assert read(tmp_path / "in") == [(["#win", "#", "Ann"], {(2, 3): ("/PER",)})]


@pytest.mark.parametrize("as_list", [False, True])
def test_parquet(tmp_path, as_list):
    arrow, parquet = map(pytest.importorskip, ["pyarrow", "pyarrow.parquet"])
    label = {"names": ["O", "person-artist/author"], "_type": "ClassLabel"}
    features = {"fine_ner_tags": [label] if as_list else {"feature": label}}
    columns = {"tokens": [["Jo", "Li", "ran"]], "ner_tags": [[7, 7, 0]]}
    table = arrow.table({**columns, "fine_ner_tags": [[1, 1, 0]]})
    path = tmp_path / "in"
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(table.replace_schema_metadata(metadata), path)
    zipped = tmp_path / "in.gz"
    zipped.write_bytes(gzip.compress(path.read_bytes()))
    expected = [(["Jo", "Li", "ran"], {(0, 2): ("/person/artist_author",)})]
    assert read(path) == read(zipped) == expected
    parquet.write_table(table, path)
    with pytest.raises(UserError, match="row 1 holds 1"):
        read(path)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(UserError, match="damaged"):
        read(path)


GOOD = '{"tokens": ["A"], "mentions": [{"start": 0, "end": 1, "labels": ["/a"]}]}\n'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "empty"),
        ("Just some prose.\n", "none of the formats"),
        ('[\n  {"tokens": []}\n]', "one record a line"),
        (GOOD + '{"tokens": [', "line 2: Not valid JSON"),
        (GOOD + "[1]", 'line 2: expected an object with the field "mentions"'),
        (GOOD + GOOD.replace("0", '"0"'), 'line 2: "start" must be a whole number'),
        (GOOD + GOOD.replace('"A"', "null"), 'line 2: "tokens" must be a list of strings'),
        (GOOD + GOOD.replace("A", r"\ud83d"), "line 2: .* half of a character"),
        ("Ann B-PER\nran\n", "line 2: expected a token and its tag"),
        ("Ann NNP B-PER\nran VBD\n", "line 2: 'VBD' is not a tag"),
        ("0\t1\tAnn ran\t/person\nAnn\n", "line 2: expected start, end"),
        ("[Ann](/person) ran\n[Bo] (/person) ran\n", "line 2: a broken mark"),
        ("My corpus\n\nAnn\tB-PER\n", "line 1: 'corpus' is not a tag"),
        ("person-actor\tAnn\nO\tran\n", "none of the formats"),
        ("Ann\tO\n", "no typed mention"),
    ],
)
def test_bad_input_is_named(tmp_path, content, message):
    (tmp_path / "in").write_text(content)
    with pytest.raises(UserError, match=message):
        read(tmp_path / "in")


@pytest.mark.parametrize("size", [5, 30])
def test_a_cut_gzip_file(tmp_path, size):
    (tmp_path / "in.gz").write_bytes(gzip.compress(GOOD.encode())[:size])
    with pytest.raises(UserError, match="cut short"):
        read(tmp_path / "in.gz")


def test_format_names():
    assert [format_named(name) for name in ("Few-NERD", "open_entity", "Choi")] == [
        "fewnerd",
        "openentity",
        "openentity",
    ]
    with pytest.raises(UserError, match="Choose from afet"):
        format_named("xml")
