"""Where a corpus keeps its types on a Doc."""

from spacy.tokens import Doc

from .taxonomy.paths import as_path

GOLD_KEY = "fine_types"
# An attribute of the gold span group: true where the text may hold unmarked entities.
PARTIAL = "partial"


def gold_mentions(doc: Doc) -> dict[tuple[int, int], list[str]]:
    """The gold types of each mention, by token offsets, in document order."""
    mentions: dict[tuple[int, int], list[str]] = {}
    for span in doc.spans.get(GOLD_KEY, ()):
        if span.end > span.start:
            mentions.setdefault((span.start, span.end), []).append(as_path(span.label_))
    return dict(sorted(mentions.items()))


def is_partial(doc: Doc) -> bool:
    return GOLD_KEY in doc.spans and bool(doc.spans[GOLD_KEY].attrs.get(PARTIAL))
