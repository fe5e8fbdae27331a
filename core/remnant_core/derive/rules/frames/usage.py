"""The facts of using a thing, and of ceasing to."""

from collections.abc import Iterator

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.vocabulary import DEVICES, KIND_NOUNS, KNOWN, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import Form, singular
from remnant_core.derive.rules.grammar.phrases import bare, canonical, head, is_vague
from remnant_core.derive.rules.grammar.referents import Referent, Sort
from remnant_core.derive.rules.grammar.tokens import Tokens, lows
from remnant_core.derive.rules.grammar.wording import phrase, sentence
from remnant_core.facts.model import FactType

_ALIASES = {"postgresql": "Postgres", "vscode": "VS Code", "nvim": "Neovim", "golang": "Go", "mongo": "MongoDB"}
_WHOLES = KNOWN["wholes"]


def using(
    clause: Clause, who: Referent, tool: Tokens, instead: bool, purpose: Tokens = (), kind: str = ""
) -> Iterator[Finding]:
    """`instead` ends the others of its kind, unless it is for one purpose among several."""
    kind = kind or kind_of(tool)
    name = product_name(tool)
    purpose = [token for token in purpose if token.low != "all"]
    about = " ".join(lows(bare(purpose)))
    general = (
        not purpose
        or about in _WHOLES
        or singular(head(purpose)) in KNOWN["reasons"]
        or head(purpose) in _WHOLES
        or any(KIND_NOUNS.get(low) == kind for low in (about, head(purpose)))
    )
    team = who.sort is Sort.GROUP and who.key != "team" and kind not in ("", "bank", "car", "carrier", "music service")
    label = f"{who.label}'s team" if team else who.label
    verb = "drives" if kind == "car" else "uses"
    general = general or kind == "carrier" or KIND_NOUNS.get(" ".join(lows(purpose[-2:]))) == kind
    served = "" if is_vague(purpose) else f"for {phrase(purpose, clause.lean)}"
    text = sentence(label, verb, phrase(tool), served)
    ends = [Claim(who.key, _slot(kind))] if kind and instead and general and not clause.additional else []
    decided = who.sort is Sort.GROUP and instead
    yield stated(who, _slot(kind), name, text, FactType.DECISION if decided else FactType.FACTUAL, ends=ends)


def dropping(who: Referent, thing: Tokens) -> Finding:
    """Whichever way they had it in their life, they no longer do."""
    if is_vague(thing):
        return Finding()
    kind = kind_of(thing) or KIND_NOUNS.get(head(thing), "") * (head(thing) in DEVICES)
    if kind:
        unnamed = kind in DEVICES and lows(thing)[0] in ("my", "our", "the") and len(thing) == 2 and not kind_of(thing)
        owned = ended(who, ["has"], canonical(thing)).ends * (kind in DEVICES)
        return Finding(ends=ended(who, [_slot(kind)], None if unnamed else product_name(thing)).ends + owned)
    habit = "drinks" if head(thing) in KNOWN["drinks"] else "does" if thing[0].form & Form.GERUND else "uses"
    return ended(who, (habit, "has") if habit == "uses" else (habit,), canonical(thing))


def _slot(kind: str) -> str:
    return f"uses_{kind.replace(' ', '_')}" if kind else "uses"


def product_name(tool: Tokens) -> str:
    name = canonical(tool)
    return _ALIASES.get(name.lower(), name)
