"""Scoring a pipeline on a typed corpus, and showing the scores in a terminal or on a page."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example

from ..errors import UserError
from ..pipeline.held_out import run_pipeline
from ..pipeline.loading import find_typer
from ..pipeline.scoring import GoldResult
from ..taxonomy.metrics import type_metrics
from ..taxonomy.paths import deepest, lineage, with_ancestors
from . import analysis
from .coverage import CoverageChart, coverage_curve
from .page import render_page

HEADLINES = {
    "fine_strict": "Strict accuracy",
    "fine_macro_f": "Macro F1",
    "fine_micro_f": "Micro F1",
}
END_TO_END = {"fine_ents": "Exact span and type", "fine_mentions": "Exact span"}
CONTEXT_TOKENS = 25


class Evaluation(NamedTuple):
    metrics: dict[str, Any]  # Plain JSON.
    results: list[GoldResult]


def evaluate_pipeline(
    nlp: Language, examples: Iterable[Example], training_names: Collection[str] | None = None
) -> Evaluation:
    typer, examples = find_typer(nlp), run_pipeline(nlp, examples)
    results = typer.predict_gold(examples)
    if not results:
        raise UserError("The corpus has no typed mention to score.")
    gold = [result.gold for result in results]
    if typer.finds_mentions:
        with warnings.catch_warnings(action="ignore"):  # Of unknown types, which are listed below.
            metrics = typer.score(examples)
    else:
        metrics = type_metrics(gold, [frozenset(result.predicted) for result in results])
    known = with_ancestors(typer.labels)
    metrics["mentions"] = len(results)
    metrics["intervals"] = analysis.bootstrap_intervals(results)
    unknown = Counter(path for paths in gold for path in sorted(paths - known))
    metrics["unknown_types"] = dict(unknown.most_common())
    if training_names is not None:
        metrics["names"] = analysis.seen_and_unseen(results, training_names)
    return Evaluation(metrics, results)


def as_text(metrics: dict[str, Any], per_type: bool) -> str:
    lines = [f"On {metrics['mentions']:,} gold mentions, with 95% intervals"]
    for key, name in HEADLINES.items():
        low, high = metrics["intervals"][key]
        lines.append(
            f"  {name:<20}{100 * metrics[key]:7.2f}  ({100 * low:.1f} to {100 * high:.1f})"
        )
    for group, scores in metrics.get("names", {}).items():
        if scores["mentions"]:
            name, count = f"Strict, {group} names", scores["mentions"]
            lines.append(f"  {name:<20}{100 * scores['fine_strict']:7.2f}  ({count:,} mentions)")
    if "fine_ents_f" in metrics:
        lines += ["", f"{'End to end':<22}{'P':>7}{'R':>7}{'F1':>7}"]
        for key, name in END_TO_END.items():
            lines.append(f"  {name:<20}" + _percentages(metrics[f"{key}_{each}"] for each in "prf"))
    if per_type:
        width = 2 + max(map(len, metrics["fine_per_type"]))
        lines += ["", f"{'Type':<{width}}{'P':>7}{'R':>7}{'F1':>7}  Support"]
        for path, scores in _tree_order(metrics["fine_per_type"]):
            figures = _percentages(scores[each] for each in "prf")
            lines.append(f"{path:<{width}}{figures}{scores['support']:>9,}")
    if metrics["unknown_types"]:
        lines += ["", "Gold types that the model doesn't know, which count as misses"]
        lines += [f"  {path} ({count:,})" for path, count in metrics["unknown_types"].items()]
    return "\n".join(lines)


def as_page(evaluation: Evaluation, pipeline: str, corpus: str) -> str:
    metrics, results = evaluation
    curve = coverage_curve(results)
    return render_page(
        "evaluation.html",
        pipeline=pipeline,
        corpus=corpus,
        metrics=metrics,
        headlines=HEADLINES,
        end_to_end=END_TO_END,
        tree=_tree_order(metrics["fine_per_type"]),
        confusions=analysis.confusions(results),
        errors=analysis.confident_errors(results),
        curve=curve,
        chart=CoverageChart(curve),
        sentence=_sentence,
        confidence=analysis.confidence,
        deepest=deepest,
    )


def _percentages(shares: Iterable[float]) -> str:
    return "".join(f"{100 * share:7.2f}" for share in shares)


def _tree_order(per_type: dict[str, Any]) -> list[tuple[str, Any]]:
    """Each type below its parent, and the best attested of its siblings first."""

    def rank(path: str) -> list[tuple[int, str]]:
        return [(-per_type[each]["support"], each) for each in lineage(path)]

    return [(path, per_type[path]) for path in sorted(per_type, key=rank)]


def _sentence(span: Span) -> tuple[str, str, str]:
    """The words before a mention, the mention, and the words after, cut short where long."""
    doc = span.doc
    start, end = max(0, span.start - CONTEXT_TOKENS), min(len(doc), span.end + CONTEXT_TOKENS)
    opening, closing = "… " * (start > 0), " …" * (end < len(doc))
    for token in doc[start : span.start + 1]:
        if token.is_sent_start:
            start, opening = token.i, ""
    for token in doc[span.end : end]:
        if token.is_sent_start:
            end, closing = token.i, ""
            break
    before = "".join(token.text_with_ws for token in doc[start : span.start])
    after = span[-1].whitespace_ + doc[span.end : end].text
    return opening + before, span.text, after + closing
