"""Column files. In the tables here, `|` parts the lines and `~` is a tab, unless it is escaped."""

import re

import pytest

from spacy_fnet.corpus.formats.tags import TagStyle
from spacy_fnet.errors import UserError

FIRST, SECOND = "[Ada Roe](/PER) saw [Oslo](/LOC)", "[Bo](/PER) ran"


def file(text):
    return re.sub(r"(?<!\\)\|", "\n", text).replace("\\|", "|").replace("~", "\t") + "\n"


SHAPES = {
    "numbered from 0": "0~Ada~B-PER|1~Roe~I-PER|2~saw~O|3~Oslo~B-LOC||0~Bo~B-PER|1~ran~O",
    "numbered, no blank line": "1 Ada B-PER|2 Roe I-PER|3 saw O|4 Oslo B-LOC|1 Bo B-PER|2 ran O",
    "numbered through": "1 Ada B-PER|2 Roe I-PER|3 saw O|4 Oslo B-LOC||5 Bo B-PER|6 ran O",
    "links after the tag": (
        "0~Ada~B-PER~bn:1n~Q1~Ada_Roe~A poet.|1~Roe~I-PER|2~saw~O|3~Oslo~B-LOC~bn:2n~Q2~Oslo~A city"
        "||0~Bo~B-PER~bn:3n~Q3~Bo~A dog.|1~ran~O"
    ),
    "chunks before the tag": (
        "-DOCSTART- -X- -X- O||Ada NNP B-NP I-PER|Roe NNP I-NP I-PER|saw VBD B-VP O|"
        "Oslo NNP B-NP I-LOC||Bo NNP B-NP I-PER|ran VBD B-VP O"
    ),
    "lemmas": (
        "Ada ada N B-PER|Roe roe N I-PER|saw see V O|Oslo oslo N B-LOC||Bo bo N B-PER|ran run V O"
    ),
    "part of speech first": (
        "NNP Ada B-PER|NNP Roe I-PER|VBD saw O|NNP Oslo B-LOC||NNP Bo B-PER|VBD ran O"
    ),
    "brackets": (
        "#begin document (nw/a_01); part 000|"
        "nw/a_01  0  0   Ada  NNP  (TOP(S(NP*    -   -  -  (PER*  (ARG0*  (3|"
        "nw/a_01  0  1   Roe  NNP          *)    -   -  -     *)      *)  3)|"
        "nw/a_01  0  2   saw  VBD        (VP*  see  01  -      *    (V*)   -|"
        "nw/a_01  0  3  Oslo  NNP    (NP*))))    -   -  -  (LOC) (ARG1*)   -||"
        "nw/a_01  0  0    Bo  NNP (TOP(S(NP*)    -   -  -  (PER)   -|"
        "nw/a_01  0  1   ran  VBD     (VP*)))    -   -  -      *   -|#end document"
    ),
    "annotators after the tag": (
        "# sent_id = 1|1~Ada~B-PER~-~kim|2~Roe~I-PER~-~kim|3~saw~O~-~-|4~Oslo~B-LOC~-~kim||"
        "# sent_id = 2|1~Bo~B-PER~-~kim|2~ran~O~-~-"
    ),
    "attributes": (
        r"1~Ada~_~name=B-PER|2~Roe~_~name=I-PER\|SpaceAfter=No|3-4~sawOslo~_~_|3~saw~_~_|"
        r"4~Oslo~_~SpaceAfter=No\|name=B-LOC||1~Bo~_~name=B-PER|2~ran~_~name=O"
    ),
    "offsets": "0~3~Ada~B-PER|4~7~Roe~I-PER|8~11~saw~O|12~16~Oslo~B-LOC||0~2~Bo~B-PER|3~6~ran~O",
    "tag first": "B-PER Ada|I-PER Roe|O saw|B-LOC Oslo||B-PER Bo|O ran",
    "language": "de:Ada~B-PER|de:Roe~I-PER|de:saw~O|de:Oslo~B-LOC||de:Bo~B-PER|de:ran~O",
    "dashes outside": "1~Ada~PER_B|2~Roe~PER_I|3~saw~-|4~Oslo~LOC_B||1~Bo~PER_B|2~ran~-",
    "bare": "Ada PER|Roe PER|saw O|Oslo LOC||Bo PER|ran O",
    "aligned with tabs": "Ada~~B-PER|Roe~~I-PER|saw~~O|Oslo~B-LOC||Bo~~~B-PER|ran~~O",
    "sentence numbers": "7,Ada,B-PER|7,Roe,I-PER|7,saw,O|7,Oslo,B-LOC|8,Bo,B-PER|8,ran,O",
    "a sheet": (
        "My corpus;;||Tag;Word;Sentence #|B-PER;Ada;s1|I-PER;Roe;|;;|O;saw;|B-LOC;Oslo;|"
        "B-PER;Bo;s2|O;ran;"
    ),
    "a sheet with blanks": "token,label|Ada,B-PER|Roe,I-PER|saw,|Oslo,B-LOC|,|Bo,B-PER|ran,",
    "a data frame": (
        ",lemma,prev-iob,sentence_idx,word,tag|0,ada,O,1,Ada,B-PER|1,roe,B-PER,1,Roe,I-PER|"
        "2,see,I-PER,1,saw,O|3,oslo,O,1,Oslo,B-LOC|4,bo,O,2,Bo,B-PER|5,run,B-PER,2,ran,O"
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes_of_one_corpus(shown, shape):
    assert shown(file(SHAPES[shape])) == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("#~a.org~[2009]|1~FC~B-ORG~O|2~Bern~I-ORG~B-LOC|3~won~O~O", "[FC [Bern](/LOC)](/ORG) won"),
        ("the~O~B-FAC~O~|Oslo~B-GPE~I-FAC~O~|zoo~O~I-FAC~O~", "[the [Oslo](/GPE) zoo](/FAC)"),
        ("at O|FC B-ORG|Bern I-ORG B-LOC|now O", "at [FC [Bern](/LOC)](/ORG) now"),
        (r"FC~B-ORG|Bern~I-ORG\|B-LOC|won~O", "[FC [Bern](/LOC)](/ORG) won"),
        ("Ada B-a,B-b|Roe I-a,I-b", "[Ada Roe](/a,/b)"),
        ("San Jose NNP B-NP B-LOC|is VBZ B-VP O", "[San Jose](/LOC) is"),
        ("Ada -X- _ B-Given Name|ran -X- _ O", "[Ada](/Given Name) ran"),
        ("Ada _ B-Full Name|Roe _ I-Full Name", "[Ada Roe](/Full Name)"),
        ("O~a|B-GENRE~b-movie|B-PROP~b-52", "a [b-movie](/GENRE) [b-52](/PROP)"),
        ('Ada~B-PER|""""~O|","~O', '[Ada](/PER) " ,'),
        ('"~O|Ada~B-PER|"~O', '" [Ada](/PER) "'),
        ("# text = Vitamin O|# a note|#win NN O|# SYM O|Ada NNP B-PER", "#win # [Ada](/PER)"),
    ],
)
def test_layers_and_awkward_cells(shown, content, expected):
    assert shown(file(content)) == [expected]


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        ("Ada B-PER B-PER|ran O O", "columns 2 and 3 all hold tags", {"tag_columns": ["2"]}),
        ("Ada B-PER B-poet|ran O O", "columns 2 and 3 all hold tags", {"tag_columns": ["2"]}),
        ("ada Ada B-PER|run ran O", "columns 1 and 2 could each", {"word_column": "2"}),
        ("Wort~Art|Ada~B-PER|ran~O", "line 1: 'Art' is not a tag", {"tag_columns": ["art"]}),
        ("Ada~1|ran~0", "none of the formats", {"tag_names": "O,B-PER"}),
    ],
)
def test_what_is_ambiguous_is_refused_until_the_user_says(shown, content, message, options):
    with pytest.raises(UserError, match=message):
        shown(file(content))
    assert shown(file(content), **options) == ["[Ada](/PER) ran"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ann B-PER|ran", "line 2: expected a token and its tag"),
        ("Ann NNP B-PER|ran VBD|off RP O", "line 2: expected a token and its tag"),
        ("Ann B-PER|ran VBD|off O", "line 2: 'VBD' is not a tag"),
        ("My corpus||Ann~B-PER", "line 1: 'corpus' is not a tag"),
        ("1~B-PER|2~I-PER|3~O", "no column seems to hold the words"),
        ("He PRP B-NP|ran VBD B-VP", "none of the formats"),
        ("flu~B|shot~I|works~O", "none of the formats"),
        ("name,type|Ada,/person|Oslo,/city", "none of the formats"),
        ("Ada Roe ran~B-PER I-PER O", "none of the formats"),
        ("O~DET|gato~NOUN|come~VERB", "none of the formats"),
        ("Ann~PER.B|Li~PER.I|ran~O", "none of the formats"),
        ("Ann~B~PER|Bo~B~PER|ran~O~O", "positions and types have a column each"),
        ("Ann~O", "no typed mention"),
    ],
)
def test_bad_columns_are_named(shown, content, message):
    with pytest.raises(UserError, match=message):
        shown(file(content))


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("B-X I-X B-X O I-X", [(0, 2, ("X",)), (2, 3, ("X",)), (4, 5, ("X",))]),
        ("B-X I-Y", [(0, 1, ("X",)), (1, 2, ("Y",))]),
        ("B-X M-X E-X S-X U-X", [(0, 3, ("X",)), (3, 4, ("X",)), (4, 5, ("X",))]),
        ("B-/a/b,/a I-/a,/a/b", [(0, 2, ("/a", "/a/b"))]),
        ("B-Medication/Vaccine", [(0, 1, ("Medication_Vaccine",))]),
        ("B-creative-work", [(0, 1, ("creative-work",))]),
        ("B-GPE_LOC", [(0, 1, ("GPE_LOC",))]),
    ],
)
def test_tags(tags, expected):
    assert [mention[:3] for mention in TagStyle.POSITIONS.mentions(tags.split())] == expected


def test_an_empty_row_ends_no_numbered_sentence(shown):
    content = file("1~Ada~B-PER||2~Roe~I-PER||1~Bo~B-PER||1~Go~O")
    assert shown(content) == ["[Ada Roe](/PER)", "[Bo](/PER)", "Go"]


def test_a_run_of_bare_tags_is_one_mention(shown):
    content = file("Jo~person-artist/author|Li~person-artist/author|Ka~vehicle-car")
    assert shown(content) == ["[Jo Li](/person/artist_author) [Ka](/vehicle/car)"]
