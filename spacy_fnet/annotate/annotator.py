"""From records to their typed mentions."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, Span

from ..errors import UserError
from ..io.inputs import BadRecord
from ..io.texts import TextRecord
from ..pipeline.component import FineTypes
from ..pipeline.extensions import canonical_name
from ..pipeline.loading import find_typer, finds_mentions, load_pipeline, typers
from ..taxonomy.decoding import most_specific
from .chunks import Chunk, make_chunks
from .formats.base import TypedRecord
from .mentions import EntityDict, JobSettings, mentions_field

# Words are kept until there are this many, so that the frequent ones are tokenised from a cache.
KEPT_WORDS = 30_000
SCORE_DIGITS = 4
NO_FINDER = (
    "This pipeline types mentions but doesn't find them, and the record brings none. Give it "
    '"spans": [{"start": 0, "end": 4}], or use a pipeline that has an ner or fine_entities.'
)
# A pipeline that fails on these would fail on anything.
TRIAL_TEXT = "Ada Lovelace was born in London."
TRIAL_RECORDS = [
    TextRecord("", 1, {"text": TRIAL_TEXT, "spans": [[0, 12]]}, "text"),
    TextRecord("", 2, {"text": TRIAL_TEXT}, "text"),
]


class Annotator:
    def __init__(self, settings: JobSettings) -> None:
        self.settings = settings
        self.nlp = nlp = load_pipeline(settings.pipeline)
        self.inducers = [
            pipe
            for name, pipe in nlp.pipeline
            if nlp.get_pipe_meta(name).factory == "induced_types"
        ]
        self.typer = _typer_of(
            nlp, required=bool(settings.names or settings.scheme or not self.inducers)
        )
        if self.typer and settings.scheme:
            self.typer.use_scheme(settings.scheme)
        if self.typer and settings.names:
            self.typer.add_names(settings.names)
        self.spans_key = self.typer.settings.spans_key if self.typer else None
        self.finds_mentions = finds_mentions(nlp) or bool(settings.names)
        self._typing_names = [
            name for name, pipe in nlp.pipeline if pipe is self.typer or pipe in self.inducers
        ]
        self._kept_words = len(nlp.vocab) + KEPT_WORDS
        if isinstance(nlp.tokenizer, Tokenizer):
            nlp.tokenizer.max_cache_size = 2 * KEPT_WORDS

    def bounded_memory(self) -> AbstractContextManager[Any]:
        """A block whose docs must not be used after it, since their new words are forgotten."""
        return self.nlp.memory_zone() if len(self.nlp.vocab) > self._kept_words else nullcontext()

    def annotate(
        self, items: Sequence[TextRecord | BadRecord]
    ) -> tuple[list[TypedRecord], list[BadRecord]]:
        """The good records and the bad ones, each in order."""
        try:
            return self._annotate(items, self.settings)
        except (UserError, MemoryError, ImportError, OSError):
            raise
        except Exception as error:
            self._require_working()
            # One record that trips a component must not end the job at every attempt.
            if len(items) == 1 and isinstance(items[0], TextRecord):
                return [], [items[0].rejected(f"The pipeline failed on this text: {error!r}")]
        halves = self.annotate(items[: len(items) // 2]), self.annotate(items[len(items) // 2 :])
        return halves[0][0] + halves[1][0], halves[0][1] + halves[1][1]

    def _require_working(self) -> None:
        """A broken installation fails on every record, and none of them is to blame."""
        try:
            self._annotate(TRIAL_RECORDS, JobSettings())
        except Exception as error:
            raise UserError(
                f"The pipeline fails even on {TRIAL_TEXT!r}, so it or the installation is broken: "
                f"{error!r}. Run `pip check`, and reinstall what it names."
            ) from error

    def _annotate(
        self, items: Sequence[TextRecord | BadRecord], settings: JobSettings
    ) -> tuple[list[TypedRecord], list[BadRecord]]:
        accepted, rejected = [], []
        for item in items:
            if isinstance(item, BadRecord):
                rejected.append(item)
                continue
            try:
                chunks = make_chunks(item, self.nlp, settings, self.spans_key)
                if chunks[0].given is None and not self.finds_mentions:
                    raise UserError(NO_FINDER)
                accepted.append((item, chunks))
            except UserError as error:
                rejected.append(item.rejected(str(error)))

        every = [chunk for _, chunks in accepted for chunk in chunks]
        self._find_and_type([chunk for chunk in every if chunk.given is None])
        self._type_given([chunk for chunk in every if chunk.given is not None])
        results = []
        for record, chunks in accepted:
            numbered = sorted(item for chunk in chunks for item in chunk.ents.items())
            ents = [ent for _, ent in numbered]
            for ent in ents:
                ent["text"] = record.text[ent["start"] : ent["end"]]
            docs = [chunk.doc for chunk in chunks]
            results.append(TypedRecord(record, ents, docs, mentions_field(record, settings)))
        return results, rejected

    def _pipe(self, chunks: list[Chunk], disable: Iterable[str] = ()) -> Iterable[Chunk]:
        # The chunks of one long text go through singly: a parser needs gigabytes for each.
        size = 1 if any(chunk.offset for chunk in chunks) else None
        docs = self.nlp.pipe((chunk.doc for chunk in chunks), disable=disable, batch_size=size)
        for chunk, doc in zip(chunks, docs, strict=True):
            chunk.doc = doc
            yield chunk

    def _find_and_type(self, chunks: list[Chunk]) -> None:
        key = self.spans_key
        for chunk in self._pipe(chunks):
            spans = chunk.doc.ents if key is None else chunk.doc.spans.get(key, ())
            for number, span in enumerate(spans):
                start, end = chunk.offset + span.start_char, chunk.offset + span.end_char
                mention = {"start": start, "end": end, "text": None, "label": span.label_ or None}
                chunk.ents[chunk.offset, number] = self._with_types(mention, span)

    def _type_given(self, chunks: list[Chunk]) -> None:
        # The other components still run, for the sentences or the encoding that the typer reads.
        docs = [chunk.doc for chunk in self._pipe(chunks, self._typing_names)]
        spans = [chunk.given_spans() for chunk in chunks]
        if self.typer:
            _write_given_types(self.typer, docs, spans)
        for chunk, own in zip(chunks, spans, strict=True):
            top_types = [next(iter(self._fine_types(span)[1] or ()), None) for span in own]
            chunk.store(own, top_types)
            for inducer in self.inducers:
                inducer(chunk.doc)
            for (number, mention), span, top_type in zip(
                chunk.given or (), own, top_types, strict=True
            ):
                if mention.get("label") is None:
                    mention = {**mention, "label": top_type}
                chunk.ents[0, number] = self._with_types(mention, span)

    def _fine_types(self, span: Span) -> tuple[str | None, list[str] | None, list[float] | None]:
        if self.typer is None:
            return None, None, None
        return self.typer.extensions.read(span)

    def _with_types(self, mention: EntityDict, span: Span) -> EntityDict:
        mention["fine_type"], mention["fine_types"], scores = self._fine_types(span)
        mention["scores"] = scores and [round(score, SCORE_DIGITS) for score in scores]
        mention.setdefault("name", canonical_name(span))
        if self.inducers:
            # Two lists, since a Parquet struct would need a field for every type.
            induced = span._.induced_type_scores
            mention["induced_type"] = span._.induced_type
            mention["induced_types"] = induced and list(induced)
            mention["induced_scores"] = induced and [
                round(score, SCORE_DIGITS) for score in induced.values()
            ]
        return mention


def _typer_of(nlp: Language, required: bool) -> FineTypes | None:
    """An English pipeline that has no typer is given the bundled one."""
    if not typers(nlp):
        if nlp.lang == "en":
            factory = "fine_types" if finds_mentions(nlp) else "fine_entities"
            nlp.add_pipe(factory, name="fine_types")
        elif required:
            raise UserError(
                f"This pipeline is for {nlp.lang!r} and has no fine_types component. The bundled "
                "one knows only English: train one for your language."
            )
        else:
            return None
    typer = find_typer(nlp)
    typer.load()
    return typer


def _write_given_types(typer: FineTypes, docs: list[Doc], spans: list[list[Span]]) -> None:
    wanted = [
        [span for span in own if span.label_ not in typer.settings.skip_labels] for own in spans
    ]
    for doc, chosen, types in zip(docs, wanted, typer.type_spans(docs, wanted), strict=True):
        typer.extensions.clear(doc, own_groups={None, *doc.spans})
        for span, found in zip(chosen, types, strict=True):
            if found:
                typer.extensions.write(span, most_specific(found), found)
