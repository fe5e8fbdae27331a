"""Standing instructions to the agent. An order for this once is not one."""

from collections.abc import Iterator

from msgspec.structs import replace

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.usage import dropping, using
from remnant_core.derive.rules.frames.vocabulary import KNOWN, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import ADVERBS, WORDS, Form, singular
from remnant_core.derive.rules.grammar.phrases import attachments, canonical, complement, head, is_vague
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens, join_words, lows
from remnant_core.derive.rules.grammar.verbs import read_verb
from remnant_core.facts.model import FactType

# Ways of answering that exclude each other. Each entry of a "[style ...]" list is a value and its synonyms.
_STYLES = {
    synonym: (name.removeprefix("style "), entry.split("/")[0])
    for name, entries in KNOWN.items()
    if name.startswith("style ")
    for entry in entries
    for synonym in entry.split("/")
}
_REPLIES = frozenset(
    {"answer", "answers", "reply", "replies", "response", "responses", "respond", "explanations", "summaries"}
)
_STANDING = (WORDS["now"] - {"now", "instead"}) | {
    "always",
    "never",
    "ever",
    "by default",
    "default",
    "whenever",
    "every",
    "no longer",
}
_GIVING = ("use", "add", "include", "put", "give", "show", "provide", "write", "send")
_TURNED = {
    "i": "they",
    "am": "are",
    "me": "them",
    "my": "their",
    "we": "they",
    "our": "their",
    "us": "them",
    "your": "its",
    "you": "it",
}


def instructions(clause: Clause) -> Iterator[Finding]:
    order = _order(clause)
    if order is None or clause.words & WORDS["passing"] or clause.discourse.among_people:
        return
    verb, rest, negated, lifted = order
    if verb == "give" and lows(rest)[:1] == ["up"]:
        return
    groups = attachments(rest)
    who = clause.discourse.writer
    cut = next((at for at, t in enumerate(rest) if t.low in ("instead of", "rather than", "not")), len(rest))
    wanted, rejected = rest[:cut], rest[cut + 1 :]
    condition = (
        clause.following
        if lows(clause.following)[:1] in (["when"], ["whenever"], ["if"], ["unless"], ["before"])
        else ()
    )
    condition = condition or _leading_condition(clause)
    standing = (
        bool(_STANDING.intersection(lows(clause.sentence)))
        or clause.says("stop", "quit")
        or lifted
        or bool(condition and condition[0].low == "when" and lows(condition)[1:2] in (["i"], ["you"]))
    )
    if not standing and any(word in ("to", "on", "for") and lows(words)[:1] == ["this"] for word, words in groups):
        return
    style = _style(verb, wanted, clause)
    style = None if condition and style and style[0] in ("language", "length", "tone", "layout") else style
    standing = standing or (
        verb == "send" and any("@" in token.low[1:] for token in wanted) and lows(wanted)[0].endswith("s")
    )
    if (verb != "send" and any("@" in token.low[1:] for token in wanted[:4])) or (
        clause.says("let") and not (style and style[0] == "language")
    ):
        return
    # "Don't use bullet points" is meant to last, and so is any choice of how to answer.
    standing = (
        standing
        or (negated and clause.imperative and _is_general(verb, groups, clause))
        or (
            verb in _GIVING
            and "all" in lows(clause.tokens)
            and head(groups[0][1]).endswith("s")
            and not is_vague(groups[0][1])
            and lows(rest)[0] != "the"
            and verb in ("write", "use")
        )
        or bool(
            style
            and (
                verb in ("speak", "talk", "go", "switch", "stick", "be")
                or (verb == "use" and "this" not in clause.words)
                or (verb in _GIVING and rest[0].plain and rest[0].low.endswith("s") and "this" not in clause.words)
            )
        )
    )
    standing = standing or (verb == "keep" and bool(_REPLIES.intersection(lows(wanted))))
    if verb not in KNOWN["orders"] or (
        any(t.low in ("this", "that", "these", "it") for t in wanted[:1]) and not (style and standing)
    ):
        return
    chooses = (style or (verb == "use" and kind_of(groups[0][1]))) and (
        rejected or clause.changed or "everything" in clause.words
    )
    if not (standing or chooses or (style and _REPLIES.intersection((verb, *lows(rest))))):
        return
    words = [
        t.text if t.capital else _TURNED.get(t.low, t.text)
        for t in (*rest, *condition)
        if t.kind is not Kind.MARK or t.low == ","
    ]
    manner = "never" if "never" in clause.words else "not" if negated else "always" * ("always" in clause.words)
    lead = "not to" if manner == "not" else f"to {manner}".strip()
    text = f"{who.label[0].upper()}{who.label[1:]} wants the assistant {lead} {join_words([verb, *words]).rstrip(',')}."
    if style and negated:
        ends = [Claim(who.key, f"reply_{style[0]}", style[1])]
        yield stated(who, "forbids", style[1], text, FactType.INSTRUCTION, ends=ends, importance=0.85)
    elif style:
        yield stated(
            who,
            f"reply_{style[0]}",
            style[1],
            text,
            FactType.INSTRUCTION,
            one=True,
            ends=[Claim(who.key, "forbids", style[1])],
            importance=0.85,
        )
    elif verb == "use" and kind_of(tool := groups[0][1]) and not condition:
        if negated:
            yield stated(
                who,
                "forbids",
                canonical(tool),
                text,
                FactType.INSTRUCTION,
                ends=dropping(who, tool).ends,
                importance=0.85,
            )
        else:
            for finding in using(clause, clause.discourse.group, tool, True, clause.after("for")):
                allowed = Claim(who.key, "forbids", canonical(tool))
                yield replace(
                    finding, text=text, kind=FactType.INSTRUCTION, ends=(*finding.ends, allowed), importance=0.85
                )
    elif any(token.plain for token in wanted) and not (len(wanted) == 1 and is_vague(wanted)):
        value = _value(verb, wanted, condition)
        own, opposite = ("forbids", "instruction") if negated else ("instruction", "forbids")
        if lifted:
            yield ended(who, [opposite], value)
        else:
            ends = [
                Claim(who.key, opposite, value),
                *[Claim(who.key, own, _value(verb, rejected, ()))] * bool(rejected),
            ]
            yield stated(who, own, value, text, FactType.INSTRUCTION, ends=ends, importance=0.85)


def _is_general(verb: str, groups: list[tuple[str, list[Token]]], clause: Clause) -> bool:
    """ "Don't push to main" lasts; "don't push this yet" does not."""
    thing = next((words for _, words in groups if words), [])
    if is_vague([token for token in thing if token.low != "me"]) or clause.words & {
        "yet",
        "now",
        "today",
        "for now",
        "here",
        "just",
    }:
        return False
    return verb in _GIVING or (verb not in ("be", "go", "tell", "start", "stop") and thing[0].low not in ("the", "my"))


def _order(clause: Clause) -> tuple[str, Tokens, bool, bool] | None:
    """The verb, its complement, whether it is forbidden, and whether an earlier rule is only being lifted."""
    verb, rest, subject = clause.verb, clause.rest, lows(clause.subject_words)
    words = lows(rest)
    told = clause.imperative or (
        subject == ["you"] and (verb.modal in ("should", "must", "can") or clause.says("need", "have"))
    )
    lemma, negated, lifted, skip = verb.lemma, verb.negated, verb.modal == "can", 0
    if subject == ["i"] and clause.says("want", "like", "need", "prefer") and words[:2] == ["you", "to"]:
        skip = 2
    elif (
        subject == ["i"]
        and clause.says("want", "like", "prefer", "need")
        and _REPLIES.intersection(lows(clause.tokens))
        and not negated
    ):
        return (
            "give",
            [
                t
                for t in clause.tokens
                if t.start >= clause.verb_words[-1].end and t.kind is not Kind.MARK and t.low not in ADVERBS
            ],
            False,
            False,
        )
    elif clause.says("let") and words[:1] == ["us"]:
        skip = 1
    elif not told:
        return None
    elif clause.says("need", "have") and words[:1] == ["to"]:
        skip, lifted = 1, negated
    elif clause.says("stop", "quit", "avoid") and rest and rest[0].form & Form.GERUND:
        return rest[0].lemma, rest[1:], True, lifted
    elif clause.says("stop") and words[:2] == ["with", "the"]:
        return "use", rest[2:], True, False
    elif clause.says("remember", "make", "be", "feel") and "to" in words[:2]:
        skip = words.index("to") + 1
        lifted = words[0] == "free"
    if skip:
        if not (inner := read_verb(rest, skip, Form.BASE)):
            return None
        lemma, negated, rest = inner.lemma, negated != inner.negated, rest[inner.end :]
    return lemma, rest, negated, lifted


def _leading_condition(clause: Clause) -> Tokens:
    before = [token for token in clause.sentence if token.end <= clause.tokens[0].start]
    return complement(before) if lows(before)[:1] in (["when"], ["whenever"]) else ()


def _style(verb: str, wanted: Tokens, clause: Clause) -> tuple[str, str] | None:
    words = lows(wanted)
    about_replies = bool(_REPLIES.intersection((verb, *words))) or verb in (
        "be",
        "talk",
        "speak",
        "write",
        "switch",
        "keep",
        "stick",
        "go",
    )
    for at, word in enumerate(words):
        if word in WORDS["languages"] and about_replies and not {"spelling", "british", "american"} & set(words):
            return "language", word
        if found := _STYLES.get(" ".join(words[at : at + 2])) or _STYLES.get(word):
            if found[0] == "spelling" and word == "us" and not wanted[at].capital:
                continue
            if found[0] == "indentation" and at and wanted[at - 1].kind is Kind.NUMBER:
                return found[0], f"{words[at - 1]} {found[1]}"
            if found[0] not in ("length", "tone") or (about_replies and not clause.after("for")):
                other = verb in ("keep", "write") and wanted[0].plain and not _REPLIES.intersection(words) and at > 0
                return None if other else found
    return None


def _value(verb: str, wanted: Tokens, condition: Tokens) -> str:
    """ "Add emojis to your replies" and "use emoji" are one instruction."""
    thing: list[Token] = next((words for _, words in attachments(wanted) if words), [])
    kept = [token for token in thing if token.low not in ("me", "any", "your", "the", "a", "an", "my", "all")]
    if verb not in _GIVING or not kept:
        kept = [token for token in wanted if token.plain]
    words = [verb] * (verb not in _GIVING) + [singular(token.low) for token in kept]
    return " ".join(words + [token.low for token in condition if token.plain]) or verb
