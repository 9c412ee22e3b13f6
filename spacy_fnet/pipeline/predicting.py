"""From docs to typed spans: the model's answers, and what overrules them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..models.finder import find_and_score
from ..models.typer import own_threads
from ..models.windows import MentionBatch, runs
from ..taxonomy.arrays import DeviceArray, Floats
from ..taxonomy.paths import lineage
from ..taxonomy.repeated_names import Name, name_of
from ..taxonomy.schemes import Scheme
from ..taxonomy.score_decoder import ScoredMentions
from ..training.state import TyperState
from .extensions import stored_types
from .mentions import fill_gaps, with_listed
from .settings import TyperSettings
from .user_names import UserNames

TypeScores = dict[str, float]
Spans = Sequence[Sequence[Span]]
Typed = list[tuple[Span, TypeScores]]


class Predictor(NamedTuple):
    state: TyperState
    settings: TyperSettings
    scheme: Scheme | None
    names: UserNames

    def predict(self, docs: Sequence[Doc], given: Spans, *, search: bool) -> list[Typed]:
        """With `search`, listed names and whatever the finder finds join the given spans."""
        typed: list[Typed] = []
        for run in runs(docs):
            spans, scored = self._search(docs[run], given[run], search)
            if scored is None or not any(spans):
                typed += [[] for _ in spans]
                continue
            answers = self.state.decoder.decode(self.settings.rules, self.scheme, scored)
            for row, span in enumerate(span for own in spans for span in own):
                if paths := self._fixed_types(span):
                    answers[row] = self._choose(paths, scored.probabilities[row])
                if search and not span.label and self.settings.spans_key is None:
                    span.label_ = next(iter(answers[row]), "") or self._top(
                        scored.probabilities[row]
                    )
            rows = iter(answers)
            typed += [list(zip(own, rows, strict=False)) for own in spans]
        return typed

    def _search(
        self, docs: Sequence[Doc], spans: Spans, search: bool
    ) -> tuple[Spans, ScoredMentions | None]:
        listed = [list(self.names.find(doc)) if search and self.names else [] for doc in docs]
        if search and self.settings.finds_mentions:
            return self.find(docs, spans, listed)
        spans = list(map(with_listed, spans, listed))
        return spans, self.score_types(docs, spans) if any(spans) else None

    def score_types(self, docs: Sequence[Doc], spans: Spans) -> ScoredMentions:
        model, vectors = self.state.model, self.encode(docs, spans)
        with own_threads(model):
            scores = model.ops.to_numpy(model.get_ref("head").predict((vectors,)))
        return self._adjust(spans, scores)

    def encode(self, docs: Sequence[Doc], spans: Spans) -> DeviceArray:
        encoder = self.state.model.get_ref("encoder")
        if not any(spans):
            return encoder.ops.alloc2f(0, encoder.get_dim("nO"))
        with own_threads(self.state.model):
            return encoder.predict(MentionBatch.of_spans(docs, spans))

    def best_guess(self, span: Span) -> str:
        """The span's likeliest label, however unlikely."""
        tree = self.state.tree
        probabilities = self.score_types([span.doc], [[span]]).probabilities
        if self.scheme:
            tree, probabilities = self.scheme.tree, self.scheme.probabilities(probabilities)
        path = tree.labels[tree.end_probabilities(probabilities).argmax()]
        return self.scheme.spellings.get(path, path) if self.scheme else path

    def names_by_doc(self, spans: Spans) -> Iterator[list[Name]]:
        return ([name_of(span) for span in own] for own in spans if self.settings.use_document)

    def _adjust(self, spans: Spans, scores: Floats) -> ScoredMentions:
        labels = [_upstream_label(span) for own in spans for span in own]
        names, trust = self.names_by_doc(spans), self.settings.trust_labels
        return self.state.decoder.adjust(scores, labels, names, trust_labels=trust)

    def find(
        self, docs: Sequence[Doc], known: Spans, listed: Spans
    ) -> tuple[Spans, ScoredMentions]:
        """The known spans, new ones in the gaps and the listed names, scored in one pass."""
        given = [[*own, *names] for own, names in zip(known, listed, strict=True)]
        batch = MentionBatch.of_spans(docs, given)
        with own_threads(self.state.model):
            bounds, scores = find_and_score(self.state.model, batch)
        rows = {id(span): row for row, span in enumerate(chain.from_iterable(given))}
        count, spans = sum(map(len, given)), []
        gaps = fill_gaps(batch, known, bounds[count:])
        for own, names, found in zip(known, listed, gaps, strict=True):
            rows.update((id(span), count + row) for span, row in found)
            spans.append(with_listed([*own, *(span for span, _ in found)], names))
        scores = scores[[rows[id(span)] for own in spans for span in own]]
        return spans, self._adjust(spans, scores)

    def _fixed_types(self, span: Span) -> Sequence[str]:
        """The types that the user's list gives, or a label that is a path below the top level."""
        if self.names and (paths := self.names.types_of(span)):
            return paths
        label = _upstream_label(span)
        return [label] if label.count("/") > 1 and label in self.state.tree.index else []

    def _choose(self, paths: Sequence[str], probabilities: Floats) -> TypeScores:
        """The likeliest of the paths. One that the model lacks counts as its nearest ancestor."""
        index = self.state.tree.index
        odds: TypeScores = {}
        for path in paths:
            known = [probabilities[index[own]] for own in lineage(path) if own in index]
            if label := (self.scheme.label(path) if self.scheme else path):
                odds[label] = odds.get(label, 0.0) + float(known[-1] if known else 0) + 1e-12
        spellings, total = self.scheme.spellings if self.scheme else {}, sum(odds.values())
        shares = {
            own: sum(value for path, value in odds.items() if own in lineage(path)) / total
            for own in (lineage(max(odds, key=odds.__getitem__)) if odds else ())
        }
        least = self.settings.min_confidence
        return {spellings.get(own, own): share for own, share in shares.items() if share >= least}

    def _top(self, probabilities: Floats) -> str:
        """Even an entity that gets no type needs a label."""
        return self.state.tree.labels[np.argmax(probabilities[self.state.tree.levels[0]])]


def _upstream_label(span: Span) -> str:
    """A label that a typer wrote on an earlier pass is no evidence."""
    label = span.label_
    return "" if label and span.doc.user_data and label in stored_types(span) else label
