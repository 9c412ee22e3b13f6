"""A language's extraction patterns: paths through a dependency tree, read from a JSON file."""

import json
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from spacy.util import get_lang_class

from ...errors import UserError
from .parse import Parse

BUNDLED = Path(__file__).parents[1] / "patterns"
PATTERNS_FORMAT = 1
# What each key of a patterns file holds.
TEXT, LIST, MAP, GROUPS = '"text"', '["text", ...]', '{"name": "text"}', '{"name": ["text", ...]}'
KEYS = {
    "modifiers": GROUPS,
    "labels": MAP,
    "conjunct": TEXT,
    **dict.fromkeys(["subject", "object", "compound", "skip_labels"], LIST),
    **dict.fromkeys(["personal_pronouns", "impersonal_pronouns", "honorifics"], LIST),
}
STEP = re.compile(r"(previous)|([<>!])([^=]+)(?:=([^=]+))?")


class PathStep(NamedTuple):
    move: str
    deps: frozenset[str]
    lemmas: frozenset[str]


TreePath = tuple[PathStep, ...]


def read_path(text: str) -> TreePath:
    steps = []
    for word in text.split():
        if not (match := STEP.fullmatch(word)):
            raise ValueError(f"{word!r} is not a step such as >appos or <nsubj=be")
        previous, move, deps, lemmas = match.groups("")
        labels = frozenset(deps.split("|"))
        steps.append(
            PathStep(previous or move, labels, frozenset(lemmas.lower().split("|")) - {""})
        )
    if not steps:
        raise ValueError("a path is empty")
    return tuple(steps)


def _clean_patterns(content: Any) -> dict[str, Any]:
    """Check a user's patterns, where a slip would otherwise just match nothing."""
    if not isinstance(content, dict):
        raise ValueError(f"they must be one JSON object, like {BUNDLED / 'en.json'}")
    if not isinstance(version := content["format"], int | float):
        raise ValueError(f'"format" must be a number, such as {PATTERNS_FORMAT}')
    if version > PATTERNS_FORMAT:
        return content
    patterns: dict[str, Any] = {"format": version}
    for key, value in content.items():
        if key in KEYS:
            try:
                patterns[key] = _with_shape(value, KEYS[key])
            except TypeError:
                raise ValueError(f'"{key}" must have the form {KEYS[key]}') from None
        elif key != "format" and (meant := get_close_matches(key.strip().lower(), KEYS, 1)):
            raise ValueError(f'there is no key "{key}"; write "{meant[0]}"')
    for key in patterns.keys() & {"personal_pronouns", "impersonal_pronouns", "honorifics"}:
        patterns[key] = [word.lower().rstrip(".") for word in patterns[key]]
    return patterns


def _with_shape(value: Any, shape: str) -> Any:
    if shape == TEXT and isinstance(value, str):
        return value.strip()
    if shape == LIST and isinstance(value, list):
        return [_with_shape(item, TEXT) for item in value]
    if shape in (MAP, GROUPS) and isinstance(value, dict):
        inner = TEXT if shape == MAP else LIST
        return {name.strip(): _with_shape(item, inner) for name, item in value.items()}
    raise TypeError


class Grammar:
    def __init__(self, patterns: dict[str, Any], lang: str) -> None:
        if patterns["format"] > PATTERNS_FORMAT:
            raise ValueError(f"format {patterns['format']} needs a newer spacy-fnet")
        self.patterns = patterns
        self.lang = lang
        self.modifiers = [
            read_path(path) for paths in patterns["modifiers"].values() for path in paths
        ]
        self.subject = [read_path(path) for path in patterns["subject"]]
        self.object = [read_path(path) for path in patterns["object"]]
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
            return cls(_clean_patterns(json.loads((path or bundled).read_bytes())), lang)
        except json.JSONDecodeError as error:
            message = f"{error.msg}. The patterns must be JSON, with no comment or trailing comma."
            raise UserError(message, path, error.lineno) from error
        except UnicodeDecodeError as error:
            raise UserError("This is not UTF-8. Save it as UTF-8.", path) from error
        except KeyError as error:
            raise UserError(f"The patterns lack the key {error}.", path) from error
        except ValueError as error:
            raise UserError(f"These are not valid patterns: {error}.", path) from error

    def unknown_labels(self, known: Collection[str], path: Path | None) -> list[str]:
        """The dependency labels that a parser never gives. A misspelt one is an error."""
        paths = (*self.modifiers, *self.subject, *self.object)
        used = {label for steps in paths for step in steps for label in step.deps}
        unknown = sorted((used - {""} | self.compound | {self.conjunct}).difference(known))
        by_lower_case = {label.lower(): label for label in known}
        for label in unknown:
            if meant := by_lower_case.get(normalize("NFKC", label).lower().strip(".,")):
                raise UserError(f"The parser has no label {label!r}. Write {meant!r}.", path)
        return unknown

    def coarse(self, label: str) -> str:
        """The top-level type for a recogniser's label."""
        return self.labels.get(label) or label.lower().replace("/", "_") or "entity"

    def possible_paths(self, parse: Parse, paths: Iterable[TreePath], token: int) -> list[TreePath]:
        """The paths whose first step is possible. This is quicker than following each one."""
        up, down = parse.deps[token], [parse.deps[child] for child in parse.children[token]]
        return [
            path
            for path in paths
            if (first := path[0]).move not in "<>"
            or (up in first.deps if first.move == "<" else not first.deps.isdisjoint(down))
        ]

    def follow(self, parse: Parse, path: TreePath, token: int, start: int = 0) -> list[int]:
        """Where a path leads from `token`, the root of a name that begins at `start`."""
        deps, children = parse.deps, parse.children
        tokens = [token]
        for move, labels, lemmas in path:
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

    def first_match(self, parse: Parse, paths: Iterable[TreePath], token: int) -> list[int]:
        for path in self.possible_paths(parse, paths, token):
            if tokens := self.follow(parse, path, token):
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
