"""Text that people have marked, as passages whose mentions have candidate types."""

import gzip
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from .finding import Entities
from .passages import MarkedName, Passage, read_records
from .taxonomy import PATH, fewnerd_candidates, under

_PLACES = under("location", "building")
NER_TYPES = {
    "PERSON": under("person", "god"),
    "NORP": under("nationality", "religion", "politicalparty", "language"),
    "GPE": under("GPE", "island", "region", "sportsteam"),
    "LOC": under("location", "celestialbody"),
    "FAC": _PLACES,
    "ORG": under("organization", "website", "hospital", "museum", "restaurant", "library"),
    "PRODUCT": under("product"),
    "EVENT": under("event"),
    "WORK_OF_ART": under("art", "award", "game", "educationaldegree"),
    "LAW": under("law"),
    "LANGUAGE": under("language"),
}
TWEET_TYPES = {
    "PER": under("person"),
    "person": under("person"),
    "LOC": _PLACES,
    "location": _PLACES,
    "ORG": NER_TYPES["ORG"],
    "corporation": under("company", "media", "website", "restaurant"),
    "group": under("organization"),
    "product": under("product"),
    "creative-work": under("art", "game"),
}
# By a pattern for the name of a dialogue's slot.
SLOT_TYPES = {
    "airport": under("airport"),
    "station": under("station"),
    "address": (),
    "city|/(origin|area|where_to|from|to|(from|to)_location)$": under("city"),
    "^(Buses|Flights|Hotels)/destination|^(Hotels|Movies|Restaurants|Travel)/location": under(
        "city"
    ),
    "^state": under("state"),
    "^country": under("country"),
    "restaurant_name": under("restaurant"),
    "hotel_name|Hotels/place_name": under("hotel"),
    "theater_name|^location_name": under("theater"),
    "venue$|attraction|poi$|property_name": _PLACES,
    "movie_(name|title)|/title": under("film"),
    "actors|starring|cast": under("actor"),
    "direct": under("director"),
    "album": under("album"),
    "song_name|track": under("song"),
    "artist": under("musician", "band"),
    "car_name": under("car"),
    "^service": under("software", "company"),
    "doctor|dentist": under("doctor"),
    "recipient|receiver|contact_name": (PATH["person"],),
}
_NO_SPACE_BEFORE = re.compile(r"[,.;:!?)\]%]+|['’](s|re|ve|ll|d|m)?|n't|''")
_EDGES = re.compile(r"^(?:the |[\W_])*(.*?)(?:['’]s|[\s\"'’”,;:(-])*$", re.DOTALL)


def _read_columns(path: Path) -> Iterator[tuple[str, list[tuple[int, int, str]]]]:
    """Each sentence spaced as it would be typed, and its runs of tags."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for is_token, rows in groupby((line.split() for line in lines), lambda row: len(row) > 1):
            text, previous = "", ("(", "O")
            runs: list[tuple[int, int, str]] = []
            for word, *_, tag in rows if is_token else ():
                if previous[0] not in ("(", "[", "``", "@", "#", "$"):
                    text += "" if _NO_SPACE_BEFORE.fullmatch(word) else " "
                start, label = len(text), re.sub("^[BI]-", "", tag)
                text += '"' if word in ("``", "''") else word
                if label == previous[1] != "O" and not tag.startswith("B-"):
                    start = runs.pop()[0]
                if label != "O":
                    runs.append((start, len(text), label))
                previous = word, label
            if text:
                yield text, runs


def fewnerd_passages(data: Path, part: str) -> Iterator[Passage]:
    for text, runs in _read_columns(data / "fewnerd" / f"{part}.txt.gz"):
        mentions = []
        for start, end, tag in runs:
            label = "/" + tag.replace("/", "_").replace("-", "/")
            mentions.append(MarkedName(start, end, fewnerd_candidates(label), label))
        yield Passage(f"fewnerd_{part}", text, mentions, complete=part != "extra")


def tweet_passages(data: Path) -> Iterator[Passage]:
    """One corpus marks @handles as names, which we do not."""
    for name in ("tweets_wnut", "tweets_broad"):
        for text, runs in _read_columns(data / "marked" / f"{name}.conll.gz"):
            mentions = [
                MarkedName(*trim(text, start, end), TWEET_TYPES[label], label)
                for start, end, label in runs
                if "@" not in text[max(start - 1, 0) : end]
            ]
            mentions = [mention for mention in mentions if mention.end > mention.start]
            yield Passage(name, text, mentions, complete=name == "tweets_wnut")


def dialogue_passages(data: Path) -> Iterator[Passage]:
    for name, step in (("dialogue", 3), ("commands", 1)):
        # The dialogues are six times as many, and more alike.
        for record in list(read_records(data / "marked" / f"{name}.jsonl.gz"))[::step]:
            mentions = []
            for span in record["spans"]:
                slots = (own for slot, own in SLOT_TYPES.items() if re.search(slot, span["label"]))
                if types := next(slots, ()):
                    mentions.append(MarkedName(span["start"], span["end"], types, "slot"))
            if mentions:
                yield Passage("dialogue", record["text"], mentions)


def with_entities(passage: Passage, entities: Entities) -> Passage:
    """The passage marked with what a recogniser found. A link on the same span gives its title."""
    titles = {(link.start, link.end): link.title for link in passage.mentions}
    mentions = []
    for start, end, label in entities:
        start, end = trim(passage.text, start, end)
        if label in NER_TYPES and end > start:
            title = titles.get((start, end), "")
            mentions.append(MarkedName(start, end, NER_TYPES[label], label, title))
    return Passage(passage.source, passage.text, mentions)


def trim(text: str, start: int, end: int) -> tuple[int, int]:
    """A span without a leading "the" or marks, or a trailing "'s"."""
    match = _EDGES.match(text[start:end])
    assert match is not None
    return start + match.start(1), start + match.end(1)
