"""A pipeline as the teacher that `spacy-fnet distill` labels docs with."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations import gold_mentions, is_complete
from ..models.windows import runs
from ..training.distilling import soften, store_soft_labels
from .loading import find_typer, finds_mentions


class Teacher:
    """Gold mentions keep their spans and types. In text that is not fully marked, the teacher's
    pipeline adds the mentions that it finds, and the doc then counts as fully marked.
    """

    def __init__(self, nlp: Language, temperature: float) -> None:
        self.nlp, self.pipe, self.temperature = nlp, find_typer(nlp), temperature
        self.upstream = nlp.pipe_names[: nlp.pipe_names.index(self.pipe.name)]
        self.finds_mentions = finds_mentions(nlp, [*self.upstream, self.pipe.name])

    def label(self, docs: Sequence[Doc]) -> list[Doc]:
        # The upstream components read copies, so that they overwrite none of the user's tags.
        with self.nlp.select_pipes(enable=self.upstream):
            read = list(self.nlp.pipe(doc.copy() for doc in docs)) if self.upstream else docs
        for run in runs(docs):
            for find in (False, True):
                pairs = [
                    pair
                    for pair in zip(docs[run], read[run], strict=True)
                    if find == (self.finds_mentions and not is_complete(pair[0]))
                ]
                if pairs:
                    self._label(*zip(*pairs, strict=True), find=find)
        return list(docs)

    def _label(self, docs: Sequence[Doc], read: Sequence[Doc], *, find: bool) -> None:
        pipe = self.pipe
        spans: Any = [[doc[start:end] for start, end in gold_mentions(doc)] for doc in read]
        for doc, own in zip(read, spans, strict=True) if find else ():
            marked = {index for span in own for index in range(span.start, span.end)}
            found = pipe.spans_to_type(doc)
            own += [span for span in found if marked.isdisjoint(range(span.start, span.end))]
        if find and pipe.finds_mentions:
            spans, scored = pipe.predictor.find(read, spans, [[] for _ in read])
        else:
            scored = pipe.predictor.score_types(read, spans)
        tree = pipe.state.tree
        ends = tree.end_probabilities(scored.probabilities)
        soft = iter(soften(ends, tree.labels, self.temperature))
        for doc, own in zip(docs, spans, strict=True):
            # By characters, in case an upstream component has merged tokens.
            placed = [doc.char_span(s.start_char, s.end_char, alignment_mode="expand") for s in own]
            labelled = [(span, next(soft)) for span in placed]
            partial = not (find or is_complete(doc))
            store_soft_labels(doc, labelled, self.temperature, partial=partial)  # type: ignore[arg-type]
