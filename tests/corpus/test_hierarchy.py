import pytest

from spacy_fnet.corpus.hierarchy import TypeEntry, read_hierarchy
from spacy_fnet.errors import UserError

EXPECTED = [TypeEntry("/a"), TypeEntry("/a/B", "one, or # 2", ("C#", "Jo Li"))]


@pytest.mark.parametrize(
    "content",
    [
        "/a\n/a/B | one, or # 2 | C#; Jo Li",
        "\ufeff# note\r\n\r\na # the root\r\na/B/|one, or # 2|C#;Jo Li;\r\n",
        "/a\n  /a/B | one, or # 2 | C#\n/a/B | | Jo Li; C#",
        "Type\tDescription\tExamples\n/a\t\t\n\t\t\n/a/B\tone, or # 2\tC#; Jo Li",
        'My types,,\n\npath,description,names\n/a,,\n/a/B,"one, or # 2",C#; Jo Li',
        'id,Examples,Path,Description\n1,,/a,\n2,"C#\nJo Li",/a/B,"one, or\n# 2"',
        '#;Category;Definition;Example names;Owner\n1;a;;;Kim\n2;a/B;one, or # 2;"C#;Jo Li";Kim',
        "name\tparent\tdescription\texamples\na\nB\ta\tone, or # 2\tC#;Jo Li",
        "Category\tSubcategory\tMeaning\tExamples\na\na\tB\tone, or # 2\tC#;Jo Li",
        "label\tkey\tdescription\tnames\nAll\t/a\nBee\t/a/B\tone, or # 2\tC#;Jo Li",
        "type\twhat it is\tnames\n/a\n/a/B\tone, or # 2\tC#;Jo Li",
        '"/a";"";""\n"/a/B";"one, or # 2";"C#; Jo Li"',
    ],
)
def test_ways_of_writing_one_hierarchy(tmp_path, content):
    (tmp_path / "types").write_bytes(content.encode())
    assert read_hierarchy(tmp_path / "types") == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,/a,one\n2,/b,two", "line 1: '1' is not a path"),
        ("Pfad,Inhalt\n/a,one", "line 1: 'Pfad' is not a path"),
        ("type,parent\na,b\nb,a", "line 2: .* can't be the parent"),
        ("category,subcategory\na,b\n,c", "line 3: this row has no first level"),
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
