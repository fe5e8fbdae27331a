"""The stamp on whatever the rules say. Raise the policy when their output changes."""

from remnant_core.facts.model import Origin

ORIGIN = Origin(model="rules", policy="1")
