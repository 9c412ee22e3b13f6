"""What each tool's export has beyond plain mentions, and files that must be refused."""

import gzip
import json

import pytest
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from spacy_fnet.corpus.formats import format_named
from spacy_fnet.corpus.output import format_doc
from spacy_fnet.errors import UserError

TEXT, MARKED = "Ada saw Oslo", "[Ada](/PER) saw [Oslo](/LOC)"
ADA, OSLO = {"start": 0, "end": 3, "label": "PER"}, {"start": 8, "end": 12, "label": "LOC"}
TRIPLES = [[0, 3, "PER"], [8, 12, "LOC"]]
OFFSETS = [{"start_offset": a, "end_offset": b, "label": label} for a, b, label in TRIPLES]
VALUES = [{"start": a, "end": b, "text": TEXT[a:b], "labels": [label]} for a, b, label in TRIPLES]


def annotation(*values, **keys):
    return {"result": [{"to_name": "text", "value": value} for value in values], **keys}


def task(*annotations, **keys):
    return {"data": {"text": TEXT, "source": "news"}, "annotations": annotations, **keys}


@pytest.mark.parametrize(
    "content",
    [
        [{"text": TEXT, "spans": [{**ADA, "end": 3.0}, {**OSLO, "start": "8"}]}],
        [{"tokens": TEXT.split(), "entities": [[0, 1, "PER"], [2, 3, "LOC"]]}],
        [{"data": TEXT, "label": TRIPLES}],
        [{"text": TEXT, "labels": TRIPLES, "meta": {"note": '"mentions" and "spans"'}}],
        [{"text": TEXT, "label": ["news"], "entities": OFFSETS, "relations": []}],
        [{"text": TEXT, "spans": [ADA, OSLO], "tokens": [{"text": "Ada"}], "mentions": ["@bo"]}],
        [{"text": TEXT, "ents": [ADA, OSLO], "spans": {}}],
        [[[TEXT, {"entities": TRIPLES}]]],
        [{"classes": ["PER"], "annotations": [[TEXT, {"entities": TRIPLES}], None]}],
        [[{"text": TEXT, "annotation_id": 4, "names": VALUES}]],
        [task(annotation(*VALUES, {"choices": ["news"]}))],
        'annotation_id,ner,text\n4,"{}",{}\n'.format(json.dumps(VALUES).replace('"', '""'), TEXT),
        [{"words": TEXT.split(), "tags": ["NNP", "VBD", "NNP"], "ner": ["U-PER", "O", "U-LOC"]}],
        "tokens,ner_tags\n['Ada' 'saw' 'Oslo'],['B-PER' 'O' 'B-LOC']\n",
        "text\tlabels\nAda saw Oslo\tB-PER O B-LOC\n",
        "Ada/B-PER saw/O Oslo/B-LOC\n",
    ],
)
def test_shapes_of_one_sentence(shown, content):
    assert shown(content) == [MARKED]


def test_prodigys_answers(shown):
    records = [
        {"spans": [ADA, OSLO], "_view_id": "ner_manual", "answer": "accept"},
        {"answer": "accept"},
        {"spans": [ADA], "_view_id": "ner", "answer": "accept"},
        {"spans": [ADA], "_is_binary": True, "answer": "reject"},
        {"spans": [{**ADA, "answer": "reject"}, {**OSLO, "answer": "accept"}]},
    ]
    assert shown([{"text": TEXT, **record} for record in records]) == [
        MARKED,
        TEXT,
        "[Ada](/PER) saw Oslo ...",
        "Ada saw [Oslo](/LOC) ...",
    ]
    assert 'mentions answered "reject": 1 (first at line 5)' in shown.notes


def test_label_studios_annotations(shown):
    city = {**VALUES[1], "taxonomy": [["place", "city"]]}
    tasks = [
        task(annotation(was_cancelled=True)),
        task(predictions=[annotation(*VALUES)]),
        task(annotation(*VALUES, ground_truth=True), annotation(updated_at="2024-02")),
        task(annotation(*VALUES, city, updated_at="2024-02"), annotation(updated_at="2024-01")),
        task(annotation(), annotation(*VALUES, was_cancelled=True)),
    ]
    assert shown([tasks]) == [MARKED, "[Ada](/PER) saw [Oslo](/place/city)", TEXT]
    assert "cancelled: 1" in shown.notes and "no annotation: 1" in shown.notes


def test_corrected_output_of_annotate(shown):
    ents = [
        {**ADA, "fine_type": "/a/b", "fine_types": ["/a", "/a/b", "/c"]},
        {"start": 4, "end": 7, "label": "DATE", "fine_type": None, "fine_types": None},
        {**OSLO, "fine_type": "/d", "fine_types": ["/a", "/a/b"]},
    ]
    assert shown([{"body": TEXT, "ents": ents}], text_field="body") == [
        "[Ada](/a/b,/c) saw [Oslo](/d) ..."
    ]


@pytest.mark.parametrize(
    ("before", "start", "quoted", "repair"),
    [
        ("🎉🎉 ", 5, True, "UTF-16"),
        ("🎉🎉 ", 5, False, "UTF-16"),
        ("🎉🎉 ", 3, False, ""),
        ("a\r\nb\r\n", 4, True, "Windows line end"),
        ("a\nb\n", 6, True, "two characters"),
        ("e\u0301e\u0301 ", 3, False, "accent"),
        ("éé ", 5, True, "bytes"),
    ],
)
def test_offsets_that_were_counted_in_another_way(shown, before, start, quoted, repair):
    span = {"start": start, "end": start + 3, "label": "PER", "text": "Ada" if quoted else None}
    (doc,) = shown([{"text": before + TEXT, "spans": [span]}])
    assert doc.endswith(" [Ada](/PER) saw Oslo")
    assert repair in shown.notes if repair else not shown.notes


def test_a_span_with_another_text_is_dropped(shown):
    assert shown([{"text": TEXT, "spans": [ADA, {**OSLO, "text": "Rome"}]}]) == [
        "[Ada](/PER) saw Oslo ..."
    ]


def test_offsets_that_cut_most_words_of_a_text_are_dropped(shown):
    records = [{"text": text, "spans": [ADA, OSLO]} for text in (TEXT, TEXT, f" {TEXT}")]
    assert shown(records) == [MARKED, MARKED, f"{TEXT} ..."]


def test_mentions_may_meet_inside_a_word(shown):
    glued = {"text": "Adaoslo", "spans": [ADA, [3, 7, "LOC"]]}
    assert shown([glued, {"text": TEXT, "spans": TRIPLES}])[0] == "[Ada](/PER)[oslo](/LOC)"


def test_markdown_links_stay_text(shown):
    links = "[a](https://x.org/b_(c)) ![b](img/b.png) [c](#top) [d](/wiki/D) [e](../e)"
    assert shown(f"[Ada](/person) {links}") == [f"[Ada](/person) {links}"]
    with pytest.raises(UserError, match="none of the formats"):
        shown(links)


def test_brat(shown, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"Ada\r\nRoe left North and South Ayr")
    lines = [
        "T1\tPER 0 3;5 8\tAda Roe",
        "T2\tLeave 9 13\tleft",
        "E1\tLeave:T2 Who:T1",
        "T3\tLOC 14 19;30 33\tNorth Ayr",
        "T4\tLOC 24 33\tSouth Ayr",
        "#1\tAnnotatorNotes T4\tunsure",
    ]
    assert shown("\n".join(lines), "a.ann") == [
        "[Ada Roe](/PER) left North and [South Ayr](/LOC) ..."
    ]
    with pytest.raises(UserError, match="b.txt, must be in the same folder"):
        shown(lines[0], "b.ann")


def test_webanno(shown):
    content = """#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=webanno.custom.Quote|
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value

#Text=FC Bern's ex-Oslo Bo
1-1 40-42 FC NNP _ *[1] sports\\_team[1]
1-2 43-47 Bern NNP _ *[1]|*[2] sports\\_team[1]|LOC[2]
1-3 47-49 's POS _ _ _
1-4 50-57 ex-Oslo JJ _ _ _
1-4.1 53-57 Oslo _ _ * LOC
1-5 58-60 Bo NNP _ * *
"""
    content = "\n".join(x if x[:1] == "#" else x.replace(" ", "\t") for x in content.split("\n"))
    assert shown(content) == ["[FC [Bern](/LOC)](/sports_team)'s ex-[Oslo](/LOC) Bo ..."]
    with pytest.raises(UserError, match="--tag-column Quote.who or NamedEntity.value"):
        shown(content.replace("Quote|", "Quote|who"))


def test_where_a_docbin_keeps_its_mentions(read_corpus, tmp_path):
    def read(*docs):
        DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "in.spacy")
        return [(format_doc(doc), doc.partial) for doc in read_corpus(tmp_path / "in.spacy")[1]]

    ents, spans, bare = (Doc(Vocab(), ["Ada", "!"], [False, False]) for _ in range(3))
    ents.ents = [Span(ents, 0, 1, "PER"), Span(ents, 1, 2, "MARK")]
    spans.spans["sc"] = [Span(spans, 0, 1, "poet")]
    assert read(ents, spans, bare) == [
        ("[Ada](/PER)[!](/MARK)", False),
        ("[Ada](/poet)!", False),
        ("Ada!", True),
    ]
    ents.user_data["._.", "fine_type", 0, 3] = "/person/artist"
    assert read(ents) == [("[Ada](/person/artist)!", True)]


@pytest.mark.parametrize(
    "names", ["O, B-PER", '["O", "B-PER"]', '{"B-PER": 1, "O": 0}', "O\nB-PER"]
)
def test_numbered_tags_need_their_names(shown, tmp_path, names):
    records = [{"tokens": ["Ada", "ran"], "tags": [1, 0]}]
    with pytest.raises(UserError, match="line 1: the tag 1 .* --tag-names"):
        shown(records)
    (tmp_path / "names").write_text(names)
    given = names if names.startswith("O,") else str(tmp_path / "names")
    assert shown(records, tag_names=given) == ["[Ada](/PER) ran"]


@pytest.mark.parametrize("as_list", [False, True])
def test_parquet(read_corpus, tmp_path, as_list):
    arrow, parquet = map(pytest.importorskip, ["pyarrow", "pyarrow.parquet"])
    label = {"names": ["O", "person-artist/author"], "_type": "ClassLabel"}
    features = {"fine_ner_tags": [label] if as_list else {"feature": label}}
    columns = {"tokens": [["Jo", "Li", "ran"]], "ner_tags": [[7, 7, 0]]}
    table = arrow.table({**columns, "fine_ner_tags": [[1, 1, 0]]})
    path, zipped = tmp_path / "in", tmp_path / "in.gz"
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(table.replace_schema_metadata(metadata), path)
    zipped.write_bytes(gzip.compress(path.read_bytes()))
    for file in (path, zipped):
        assert list(map(format_doc, read_corpus(file)[1])) == ["[Jo Li](/person/artist_author) ran"]
    parquet.write_table(table, path)
    with pytest.raises(UserError, match="the tag 1 is a number"):
        read_corpus(path)
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(UserError, match="Parquet"):
        read_corpus(path)


GOOD = '{"tokens": ["A"], "mentions": [{"start": 0, "end": 1, "labels": ["/a"]}]}\n'
IN_TOKENS = [{"text": "Nora Vance left", "spans": [[0, 2, "PER"], [2, 3, "ACT"]]}]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "empty"),
        ("Just some prose.\n", "none of the formats"),
        ('[\n  {"tokens": []}\n]', r"No mention was found in its fields \(tokens\)"),
        (GOOD + '{"tokens": [', "line 2: .ot valid JSON"),
        (GOOD + "[1]", 'line 2: expected an object with the field "mentions"'),
        (GOOD + GOOD.replace("0", "0.5"), 'line 2: "start" must be a whole number'),
        (GOOD + GOOD.replace('"A"', "null"), 'line 2: "tokens" must be a list of strings'),
        (GOOD + GOOD.replace("A", r"\ud83d"), "line 2: .*half of a"),
        ([{"text": TEXT, "annotations": [{**ADA, "label": 7}]}], "label .* a name, not 7"),
        ([{"tokens": ["Ada", "ran"], "tags": ["B-PER"]}], "2 tokens have 1 tags"),
        ([{"tokens": ["Ada", "ran"], "tags": ["NNP", "VBD"]}], "none of the formats"),
        ([{"text": "Nora Vance left", "spans": [[0, 2, "PER"]]}], "cut a word: 1"),
        (IN_TOKENS, "most offsets do not fit"),
        ('"text","label","fine_type","context"\n"Bo","PER","/a","Bo ran"\n', "lacks the texts"),
        ("0\t1\tAnn ran\t/person\nAnn\n", "line 2: expected start, end"),
        ("[Ann](/person) ran\n[Bo] (/person) ran\n", "line 2: a broken mark"),
    ],
)
def test_bad_input_is_named(shown, content, message):
    with pytest.raises(UserError, match=message):
        shown(content)


@pytest.mark.parametrize(
    ("content", "format", "actual"),
    [
        ([{"text": TEXT, "label": TRIPLES}], "prodigy", "doccano"),
        (GOOD, "conll", "afet"),
        ("0\t1\tAnn ran\t/person\n", "fewnerd", "shimaoka"),
        ("0\t3\tAda\tB-PER\n4\t7\tran\tO\n", "shimaoka", "conll"),
    ],
)
def test_a_forced_format_must_fit(shown, content, format, actual):
    with pytest.raises(UserError, match=f"this is not {format} .* looks like {actual}"):
        shown(content, format=format)


@pytest.mark.parametrize("size", [5, 30])
def test_a_cut_gzip_file(read_corpus, tmp_path, size):
    (tmp_path / "in.gz").write_bytes(gzip.compress(GOOD.encode())[:size])
    with pytest.raises(UserError, match="cut short"):
        read_corpus(tmp_path / "in.gz")


def test_format_names():
    names = [format_named(name) for name in ("Few-NERD", "open_entity", "Label Studio")]
    assert names == ["fewnerd", "openentity", "labelstudio"]
    with pytest.raises(UserError, match="Choose from afet"):
        format_named("xml")
