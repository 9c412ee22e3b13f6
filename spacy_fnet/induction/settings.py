"""The settings of `induce`. The paper's thresholds are min_count=11 and min_names=1."""

from dataclasses import dataclass

# A structure lists its conditional tables as "child|parents". The variables are the subject's
# type s, the verb v, the object's type o, and whether each argument is an unknown name (S, O):
# so "S|s" is the learned emission of UNK. Tables joined by "=" share their parameters.
STRUCTURES: dict[str, tuple[str, ...]] = {
    "most_frequent": ("v", "s|v", "o|v"),
    "svo_chain": ("s", "v|s", "o|v", "S|s=O|o"),
    "vso_chain": ("v", "s|v", "o|s", "S|s", "O|o"),
    "svo_net": ("s", "v|s", "o|sv", "S|s", "O|o"),
    "vso_net": ("v", "s|v", "o|vs", "S|s", "O|o"),
}
BASELINE = "most_frequent"
CONTEXT_MODEL = "context"
MODELS = (CONTEXT_MODEL, *STRUCTURES)


@dataclass(frozen=True)
class InductionSettings:
    model: str = CONTEXT_MODEL
    # How many different names a noun must describe to be a type. None scales with the corpus.
    min_names: int | None = None
    # How often a noun must describe a name to enter that name's dictionary entry.
    min_count: int = 1
    max_types: int = 150
    types_per_name: int = 3
    # The rest apply to the triple models and the cloze test.
    verbs: int = 100
    unknown_types: int = 50
    rounds: int = 30

    def names_needed(self, tokens: int) -> int:
        """Chance descriptions pile up as a corpus grows, though more slowly than true ones."""
        return self.min_names or max(2, round(tokens**0.5 / 200))
