"""A language's extraction patterns: paths through a dependency tree, read from a JSON file."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from spacy.util import get_lang_class

from ..errors import UserError
from .parse import Parse

BUNDLED = Path(__file__).parent / "patterns"
FORMAT = 1
STEP = re.compile(r"(previous)|([<>!])([^=]+)(?:=([^=]+))?")


class Step(NamedTuple):
    move: str
    deps: frozenset[str]
    lemmas: frozenset[str]


Route = tuple[Step, ...]


def read_route(text: str) -> Route:
    steps = []
    for word in text.split():
        if not (match := STEP.fullmatch(word)):
            raise ValueError(f"{word!r} is not a step such as >appos or <nsubj=be")
        previous, move, deps, lemmas = match.groups("")
        labels = frozenset(deps.split("|"))
        steps.append(Step(previous or move, labels, frozenset(lemmas.split("|")) - {""}))
    if not steps:
        raise ValueError("a path is empty")
    return tuple(steps)


class Grammar:
    def __init__(self, patterns: dict[str, Any], lang: str) -> None:
        if patterns["format"] > FORMAT:
            raise ValueError(f"format {patterns['format']} needs a newer spacy-fnet")
        self.patterns = patterns
        self.lang = lang
        self.modifiers = [
            read_route(route) for routes in patterns["modifiers"].values() for route in routes
        ]
        self.subject = [read_route(route) for route in patterns["subject"]]
        self.object = [read_route(route) for route in patterns["object"]]
        self.conjunct: str = patterns["conjunct"]
        self.compound = frozenset(patterns["compound"])
        self.personal = frozenset(patterns.get("personal_pronouns", ()))
        self.impersonal = frozenset(patterns.get("impersonal_pronouns", ()))
        self.honorifics = frozenset(patterns.get("honorifics", ()))
        self.labels = dict(patterns.get("labels", {}))
        self.skip_labels = frozenset(patterns.get("skip_labels", ()))
        self.stop_words = frozenset(get_lang_class(lang).Defaults.stop_words)

    @classmethod
    def load(cls, lang: str, path: Path | None = None) -> "Grammar":
        bundled = BUNDLED / f"{lang}.json"
        if path is None and not bundled.exists():
            raise UserError(
                f"There are no extraction patterns for the language {lang!r}. Copy "
                f"{BUNDLED / 'en.json'}, adapt it to your parser's labels and pass --patterns."
            )
        try:
            return cls(json.loads((path or bundled).read_bytes()), lang)
        except KeyError as error:
            raise UserError(f"The patterns lack the key {error}.", path) from error
        except (ValueError, TypeError, AttributeError) as error:
            raise UserError(f"These are not valid patterns: {error}.", path) from error

    def coarse(self, label: str) -> str:
        """The top-level type for a recogniser's label."""
        return self.labels.get(label) or label.lower().replace("/", "_") or "entity"

    def open_routes(self, parse: Parse, routes: Iterable[Route], token: int) -> list[Route]:
        """Those whose first step can be taken. Most can't, and this is quicker than trying."""
        up, down = parse.deps[token], [parse.deps[child] for child in parse.children[token]]
        return [
            route
            for route in routes
            if (first := route[0]).move not in "<>"
            or (up in first.deps if first.move == "<" else not first.deps.isdisjoint(down))
        ]

    def follow(self, parse: Parse, route: Route, token: int, start: int = 0) -> list[int]:
        """Where a route leads from `token`, the root of a name that begins at `start`."""
        deps, children = parse.deps, parse.children
        tokens = [token]
        for move, labels, lemmas in route:
            if move == ">":
                tokens = [child for i in tokens for child in children[i] if deps[child] in labels]
            elif move == "<":
                tokens = [parse.heads[i] for i in tokens if deps[i] in labels]
            elif move == "!":
                tokens = [i for i in tokens if not any(deps[j] in labels for j in children[i])]
            else:
                tokens = [start - 1] if start else []
            if lemmas:
                tokens = [i for i in tokens if parse.lemmas[i] in lemmas]
            if not tokens:
                break
        return tokens

    def first_match(self, parse: Parse, routes: Iterable[Route], token: int) -> list[int]:
        for route in self.open_routes(parse, routes, token):
            if tokens := self.follow(parse, route, token):
                return self.with_conjuncts(parse, tokens)
        return []

    def with_conjuncts(self, parse: Parse, tokens: list[int]) -> list[int]:
        for token in tokens:
            tokens += [i for i in parse.children[token] if parse.deps[i] == self.conjunct]
        return tokens

    def first_conjunct(self, parse: Parse, token: int) -> int:
        """The member of a list that carries its role in the sentence."""
        while parse.deps[token] == self.conjunct and parse.heads[token] < token:
            token = parse.heads[token]
        return token
