import pytest

from spacy_fnet.io.sentences import last_sentence_end, sentence_ends


@pytest.mark.parametrize(
    ("tokens", "first"),
    [
        ("Ada ran~. Bo sat", "Ada ran."),
        ("It was IBM~. they left", "It was IBM."),
        ('He said "~go~.~" Bo sat', 'He said "go."'),
        ("Go~! Ask St~. Ives or J~. Roe", "Go!"),
        ('Go~. Yahoo~! said "~Why~?~" and left', "Go."),
        ("他走了~。~她来了", "他走了。"),
    ],
)
def test_tokens_and_text_end_at_the_same_place(tokens, first):
    """A tilde parts tokens that have no space between them."""
    runs = [run.split("~") for run in tokens.split()]
    words = [word for run in runs for word in run]
    spaces = [word is run[-1] for run in runs for word in run]
    text = tokens.replace("~", "")
    assert text[: last_sentence_end(text, 0, len(text))].strip() == first
    (end,) = sentence_ends(words, spaces)
    assert "".join(words[:end]) == first.replace(" ", "")
