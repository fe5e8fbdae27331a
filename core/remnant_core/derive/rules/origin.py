"""The stamps on whatever the rules and the judge say. Raise a policy when the output changes."""

from remnant_core.facts.model import Origin

ORIGIN = Origin(model="rules", policy="2")
JUDGED = Origin(model="judge", policy="2")
