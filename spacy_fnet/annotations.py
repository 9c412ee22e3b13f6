"""Where a corpus keeps its types on a Doc."""

from spacy.tokens import Doc

from .errors import UserError
from .io.packing import GOLD_KEY, PARTIAL
from .taxonomy.paths import as_path

# An attribute of the gold span group: soft labels from `spacy-fnet distill`.
TEACHER = "teacher"
TEACHER_FORMAT = 1


def gold_mentions(doc: Doc) -> dict[tuple[int, int], list[str]]:
    """The gold types of each mention, by token offsets, in document order."""
    mentions: dict[tuple[int, int], list[str]] = {}
    for span in doc.spans.get(GOLD_KEY, ()):
        if span.end > span.start:
            mentions.setdefault((span.start, span.end), []).append(as_path(span.label_))
    return dict(sorted(mentions.items()))


def is_partial(doc: Doc) -> bool:
    return GOLD_KEY in doc.spans and bool(doc.spans[GOLD_KEY].attrs.get(PARTIAL))


def is_complete(doc: Doc) -> bool:
    """Whether the doc has gold types, with every entity marked."""
    return GOLD_KEY in doc.spans and not is_partial(doc)


def teacher_labels(doc: Doc) -> dict[tuple[int, int], tuple[float, dict[str, float]]]:
    """By token offsets: the temperature, and the softened probability of each deepest type."""
    stored = doc.spans[GOLD_KEY].attrs.get(TEACHER) if GOLD_KEY in doc.spans else None
    if stored is None:
        return {}
    if stored["format"] > TEACHER_FORMAT:
        raise UserError("These soft labels are from a newer spacy-fnet. Upgrade to read them.")
    return {(start, end): (stored["temperature"], soft) for start, end, soft in stored["mentions"]}
