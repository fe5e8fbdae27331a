"""Puts the shorthand of chat into the plain order that the rest of the grammar reads."""

from msgspec.structs import replace

from remnant_core.derive.rules.grammar.idioms import plainly
from remnant_core.derive.rules.grammar.lexicon import FINITE, PREPOSITIONS, RELATIONS, WORDS, Form
from remnant_core.derive.rules.grammar.paraphrases import PARAPHRASES
from remnant_core.derive.rules.grammar.phrases import leading_name
from remnant_core.derive.rules.grammar.segments import asks, find_core, skip_openers
from remnant_core.derive.rules.grammar.tokens import Kind, Token, implied, lows
from remnant_core.derive.rules.grammar.verbs import read_verb

_INTRODUCING = (",", ":", "-", "—", "–", "--")
_PLACES = frozenset({"job", "place", "flat", "house", "home", "apartment", "role", "city", "idea", "plan", "update"})


def rephrased(tokens: list[Token]) -> list[Token]:
    tokens = [token for at, token in enumerate(tokens) if token.low != "." or at == len(tokens) - 1]
    for step in (
        plainly,
        _noted,
        _polite_order,
        _trailing_request,
        _appositions,
        _labelled_value,
        _as_a,
        _where_i,
        _cleft,
        *PARAPHRASES,
    ):
        tokens = step(tokens)
    return tokens


def _noted(tokens: list[Token]) -> list[Token]:
    """ "Did I tell you that ...?" and "let's note that ..." state what follows."""
    words = lows(tokens)
    for opening in (["let", "us", "note that"], ["did", "i", "tell", "you"], ["did", "i", "mention"]):
        if words[: len(opening)] == opening and len(words) > len(opening) + 2:
            return [token for token in tokens[len(opening) :] if token.low != "?"]
    return tokens


def _polite_order(tokens: list[Token]) -> list[Token]:
    """ "Can you answer in French from now on?" and "could you note that ...?" are orders."""
    at, words = skip_openers(tokens, 0), lows(tokens)
    if words[at : at + 1] not in (["can"], ["could"], ["would"], ["will"]) or words[at + 1 : at + 2] != ["you"]:
        return tokens
    asked = [token for token in tokens[at + 2 :] if token.low != "?"]
    opening = [low for low in lows(asked) if low != "please"][:2]
    lasting = not (WORDS["now"] - {"now", "instead"}).isdisjoint(words) or opening[:1] in (["always"], ["stop"])
    noting = opening[:1] in (["note that"], ["remember"]) and opening[1:] in (["that"], ["i"], ["my"], ["we"], ["our"])
    return (
        [*tokens[:at], *asked]
        if asked and (lasting or noting or opening in (["update", "my"], ["change", "my"], ["call", "me"]))
        else tokens
    )


def _trailing_request(tokens: list[Token]) -> list[Token]:
    """In "I turned 40, party ideas?" only the last words ask."""
    words = lows(tokens)
    if words[-1] != "?" or "," not in words:
        return tokens
    comma = len(words) - 1 - words[::-1].index(",")
    tail = tokens[comma + 1 : -1]
    if len(tail) < 2 or tail[-1].capital or tail[-1].low in WORDS["tags"] or asks(tokens, skip_openers(tokens, 0)):
        return tokens
    return (
        tokens
        if find_core(tokens, comma + 1)
        else [*tokens[:comma], *implied(";", tokens[comma]), *tokens[comma + 1 :]]
    )


def _appositions(tokens: list[Token]) -> list[Token]:
    """ "My sister, Ana," and "Ana, my sister," become "my sister Ana"."""
    for at in range(len(tokens) - 2, 0, -1):
        if at + 1 >= len(tokens) or tokens[at].low != ",":
            continue
        before, end = tokens[at - 1], at + 1
        if before.low in RELATIONS or before.low in WORDS["pets"]:
            while end < len(tokens) and tokens[end].capital:
                end += 1
            if end > at + 1 and (end == len(tokens) or tokens[end].kind is Kind.MARK):
                closes = end + 1 < len(tokens) and tokens[end].low == "," and read_verb(tokens, end + 1, FINITE)
                tokens[at : end + bool(closes)] = tokens[at + 1 : end]
        elif before.capital and tokens[end].low in ("my", "our") and (at == 1 or not tokens[at - 2].capital):
            stops = (n for n in range(at + 2, min(at + 6, len(tokens))) if tokens[n].kind is Kind.MARK)
            if (end := next(stops, 0)) and tokens[end - 1].low in RELATIONS:
                tokens[at - 1 : end + (tokens[end].low == ",")] = [*tokens[at + 1 : end], before]
    return tokens


def _labelled_value(tokens: list[Token]) -> list[Token]:
    """ "Got a new number: 555 0199" goes on "; my number is 555 0199"."""
    words = lows(tokens)
    start = end = next((at + 1 for at, low in enumerate(words) if low in ("new", "updated", "different")), 0)
    if not start:
        return tokens
    while end < len(tokens) and end - start < 4 and tokens[end].plain and not tokens[end].capital:
        end += 1
    joint = end + 2 * (words[end : end + 2] == ["for", "me"]) + (words[end : end + 1] == ["now"])
    joint += 2 * (joint + 1 < len(tokens) and words[joint] in ("as of", "from") and bool(tokens[joint + 1].dates))
    if end == start or joint + 1 >= len(tokens) or words[joint] not in _INTRODUCING or words[end - 1] in _PLACES:
        return tokens
    if words[joint + 1 : joint + 4] in (["her", "name", "is"], ["his", "name", "is"]) and joint + 4 < len(tokens):
        tokens = [*tokens[: joint + 1], *tokens[joint + 4 :]]
    value = tokens[joint + 1]
    mine = start == 1 or words[start - 2] in ("my", "our", "a", "the", *_INTRODUCING)
    wanted = not {"need", "want", "should", "would", "for", "your"}.isdisjoint(words[:start])
    if not mine or wanted or (value.kind is Kind.WORD and not value.capital) or find_core(tokens, joint + 1):
        return tokens
    owner = "the" if "the" in words[start - 2 : start] else "my"
    label = [replace(token, start=value.start, end=value.start) for token in tokens[start:end]]
    return [*tokens[:joint], *implied(f"; {owner} new", value), *label, *implied("is", value), *tokens[joint + 1 :]]


def _as_a(tokens: list[Token]) -> list[Token]:
    """ "As a nurse, I ..." says "I am a nurse"."""
    words = lows(tokens)
    if words[:1] != ["as"] or words[1:2] not in (["a"], ["an"]) or "," not in words[:12]:
        return tokens
    comma = words.index(",")
    core = find_core(tokens, comma + 1)
    present = core is not None and words[core.start] == "i" and tokens[core.verb.end - 1].form != Form.PAST
    if not present or (core is not None and (core.verb.modal or core.verb.tense.name in ("PAST", "USED_TO"))):
        return tokens
    return [*implied("I am", tokens[0]), *tokens[1:]]


def _where_i(tokens: list[Token]) -> list[Token]:
    """ "Seattle, where I live" goes on "; I live in Seattle"."""
    words = lows(tokens)
    if "where" not in words[1:-2] or words[(at := words.index("where", 1)) + 1] not in ("i", "we"):
        return tokens
    end = at - (words[at - 1] == ",")
    name = next(
        (found for n in range(max(0, end - 4), end) if len(found := leading_name(tokens[n:end])) == end - n), ()
    )
    verb = read_verb(tokens, at + 2, FINITE)
    if not name or verb is None or verb.lemma not in ("live", "work", "base"):
        return tokens
    if verb.lemma == "work" and words[end - len(name) - 1] in ("in", "to", "from"):
        return tokens
    last = tokens[verb.end - 1]
    moved = [replace(token, start=last.end, end=last.end) for token in name]
    placed = [*implied("at" if verb.lemma == "work" else "in", last), *moved]
    return [*tokens[:end], *implied(";", tokens[at]), *tokens[at + 1 : verb.end], *placed, *tokens[verb.end :]]


def _cleft(tokens: list[Token]) -> list[Token]:
    """ "Rooibos is what I drink" becomes "I drink rooibos"."""
    words = lows(tokens)
    for at in range(1, len(words) - 3):
        if words[at] in ("is", "are") and words[at + 1] in ("what", "where") and words[at + 2] in ("i", "we"):
            start = max((n + 1 for n in range(at) if tokens[n].kind is Kind.MARK), default=0)
            verb, focus = read_verb(tokens, at + 3, FINITE), tokens[skip_openers(tokens, start) : at]
            if verb is None or not 0 < len(focus) < 6 or not all(t.plain or t.low in ("the", "a") for t in focus):
                break
            if words[at + 1] == "where":
                focus = [*implied("at" if verb.lemma == "work" else "in", tokens[at]), *focus]
            elif len(focus) == 1 and focus[0].text.istitle() and verb.lemma in ("drink", "eat", "play"):
                focus = [replace(focus[0], text=focus[0].low, capital=False)]
            cut = verb.end + (verb.end < len(tokens) and words[verb.end] in PREPOSITIONS and words[at + 1] == "what")
            return [*tokens[:start], *tokens[at + 2 : cut], *focus, *tokens[cut:]]
    return tokens
