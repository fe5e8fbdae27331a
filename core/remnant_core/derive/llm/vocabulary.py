"""The words that the model chooses among. They are the rule form's too, so that the two fill the same slots."""

from typing import NamedTuple

from remnant_core.facts.model import Cardinality, FactType

USER = "user"

INTENTS = (
    *("statement", "question", "request", "instruction", "correction", "problem"),
    *("decision", "preference", "plan", "small_talk", "response"),
)
DOMAINS = (
    *("general", "software", "work", "health", "finance", "travel", "food"),
    *("family", "home", "education", "sport", "arts", "pets", "legal"),
)
NO_EMOTION = "none"
EMOTIONS = (NO_EMOTION, "joy", "gratitude", "sadness", "frustration", "anxiety", "confusion", "surprise")

# A correction voids the past and a pattern needs many episodes: neither rests on one quote that code can check.
FACT_TYPES = tuple(kind for kind in FactType if kind not in (FactType.CORRECTION, FactType.PATTERN))
# All that an assistant or a tool can vouch for.
WORK_TYPES = (FactType.DECISION, FactType.SOLUTION, FactType.PROJECT_STATE, FactType.WORKFLOW)


class Predicate(NamedTuple):
    cardinality: Cardinality
    spoken_as: str = ""  # how people name the slot without its value, as in "I quit my job"


PREDICATES = {
    "lives_in": Predicate(Cardinality.ONE),
    "works_at": Predicate(Cardinality.ONE, "job employer"),
    "role": Predicate(Cardinality.ONE, "job role"),
    "name": Predicate(Cardinality.ONE),
    "age": Predicate(Cardinality.ONE),
    "email": Predicate(Cardinality.ONE, "email"),
    "phone": Predicate(Cardinality.ONE, "phone"),
    **dict.fromkeys(
        ("likes", "dislikes", "allergic_to", "has", "uses", "goal", "instruction"), Predicate(Cardinality.MANY)
    ),
}

OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}

# The predicates of higher-level facts, by level. The last level is consolidated no further.
LEVELS = ("summary", "overview")
