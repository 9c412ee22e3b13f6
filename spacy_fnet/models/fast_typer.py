"""What the versions of `FastTyper` share."""

from .typer import Encoder, EncoderTraits, Typer, build_typer
from .word_pieces import embed_words


def build_fast_typer(
    name: str, encoder: Encoder, sizes: dict[str, int], dropout: float, *, takes_pretrained: bool
) -> Typer:
    traits = EncoderTraits(
        takes_pretrained=takes_pretrained,
        architecture={"@architectures": name, **sizes},
        dropout=dropout,
        one_thread=True,
        embed_words=embed_words,
    )
    return build_typer(encoder, traits, dropout=dropout)
