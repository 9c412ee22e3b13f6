"""The extensions of `induced_types`. They are registered on import, so that stored docs can be
read with no component loaded. A program's own extension of the same name is left as it is."""

from spacy.tokens import Span

EXTENSIONS = ("induced_type", "induced_type_scores")


def register_induced_extensions() -> None:
    for name in EXTENSIONS:
        if not Span.has_extension(name):
            Span.set_extension(name, default=None)


register_induced_extensions()
