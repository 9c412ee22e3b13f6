"""`spacy-fnet distill`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import UserError
from .options import Encoding

# Docs between one saved part and the next.
PART_SIZE = 2000
MAX_TEXT = 100_000


def distill(
    teacher: Annotated[
        str, typer.Argument(help="A pipeline with a trained fine_types component, or `bundled`.")
    ],
    texts: Annotated[Path, typer.Argument(exists=True, help="A .spacy corpus, or raw text.")],
    output: Annotated[Path, typer.Argument(help="The .spacy corpus to write.")],
    pipeline: Annotated[
        str | None,
        typer.Option(help="Finds the mentions, for a teacher that cannot: en_core_web_sm, say."),
    ] = None,
    temperature: Annotated[float, typer.Option(min=0.1, help="Softens the labels.")] = 2.0,
    text_field: Annotated[str, typer.Option(help="The field that holds a record's text.")] = "text",
    encoding: Encoding = None,
    gpu_id: Annotated[int, typer.Option(help="The GPU to use, or -1 for the CPU.")] = -1,
) -> None:
    """Store a teacher's soft labels, for `spacy train` to learn from. A rerun resumes."""
    import spacy

    from ..io.inputs import find_files
    from ..io.outputs import pipeline_files
    from ..io.parts import fingerprint
    from ..io.plain_text import split_text
    from ..io.shards import SUFFIX, check_corpora, read_docs, write_resumably
    from ..io.texts import read_texts
    from ..pipeline.loading import find_typer, load_pipeline
    from ..pipeline.teacher import Teacher
    from ..training.distilling import window_docs

    files = find_files([texts])
    models = [*pipeline_files(teacher), *pipeline_files(pipeline)]
    check_corpora([output], [texts, *files, *models])
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = load_pipeline(teacher)
    if pipeline is not None:
        finder = load_pipeline(pipeline)
        for name in finder.pipe_names:
            nlp.add_pipe(name, f"finder_{name}", source=finder, before=find_typer(nlp).name)
    labeller = Teacher(nlp, temperature)

    if texts.suffix == SUFFIX or any(texts.glob(f"*{SUFFIX}")):
        docs = read_docs(texts, nlp.vocab)
    elif labeller.finds_mentions:
        whole = read_texts(files, text_field, encoding)
        docs = window_docs(nlp, (part for text in whole for _, part in split_text(text, MAX_TEXT)))
    else:
        raise UserError(
            f"{teacher} types mentions but cannot find them in raw text. "
            "Add --pipeline en_core_web_sm, or give it a .spacy corpus."
        )
    job = fingerprint([*files, *models], teacher, pipeline, temperature, text_field, encoding)
    count = write_resumably(docs, labeller.label, output, nlp.vocab, job=job, part_size=PART_SIZE)
    print(f"Wrote {count:,} docs with soft labels to {output}.")
