import pytest

from spacy_fnet.corpus.hierarchy import TypeEntry, read_hierarchy
from spacy_fnet.errors import UserError

EXPECTED = [TypeEntry("/a"), TypeEntry("/a/B", "one, or two", ("C#", "Jo Li"))]


@pytest.mark.parametrize(
    "content",
    [
        "/a\n/a/B | one, or two | C#; Jo Li",
        "\ufeff# note\r\n\r\na # the root\r\na/B/|one, or two|C#;Jo Li;\r\n",
        "/a\n  /a/B | one, or two | C#\n/a/B | | Jo Li; C#",
        "Type\tDescription\tExamples\n/a\t\t\n\t\t\n/a/B\tone, or two\tC#; Jo Li",
        'My types,,\n\npath,description,names\n/a,,\n/a/B,"one, or two",C#; Jo Li',
        '"/a";"";""\n"/a/B";"one, or two";"C#; Jo Li"',
    ],
)
def test_ways_of_writing_one_hierarchy(tmp_path, content):
    (tmp_path / "types").write_bytes(content.encode())
    assert read_hierarchy(tmp_path / "types") == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("# nothing\n", "no types"),
        ("/a\n| a description", "line 2: start each line with a whole path"),
        ("person\n  artist", "line 2: start each line with a whole path"),
        ("My types\n\n/a\n/b", "line 1: 'My types' .* title"),
    ],
)
def test_bad_hierarchies(tmp_path, content, message):
    (tmp_path / "types").write_text(content)
    with pytest.raises(UserError, match=message):
        read_hierarchy(tmp_path / "types")
