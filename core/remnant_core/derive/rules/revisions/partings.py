"""The phrases that a clause treats as over, each with its manner: sold, quit, tired of, finished, gone."""

from collections.abc import Iterator
from itertools import takewhile

from remnant_core.derive.rules.frames.vocabulary import KNOWN, is_occupation, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.phrases import has_figure, head, is_name, leading_name
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.text.wordlists import load_words

ENDING_CUES = load_words(__file__)
_OPENINGS = frozenset(cue.split()[0] for cue in ENDING_CUES["no more"] | ENDING_CUES["farewells"])
_CAUSES = ("because of", "due to", "since", "after", "as of", "when", "effective")

Parting = tuple[str, Tokens]


def partings(clause: Clause) -> Iterator[Parting]:
    verb = clause.verb
    phrases = [(preposition, phrase) for preposition, phrase in clause.groups if phrase and not phrase[0].dates]
    first: Tokens = phrases[0][1] if phrases else ()
    first = first[2:] if lows(first)[:2] == ["rid", "of"] else first
    settled = clause.news or (clause.holds and (verb.lemma in ("be", "") or verb.passive))
    if settled and not clause.words & {"early", "late", "accidentally", "yet", "halfway", "mistake"}:
        yield from _done_with(clause, first, len(phrases))
        yield from _came_to_an_end(clause)
    if (clause.ceased or (verb.modal == "can" and verb.negated and clause.changed)) and not clause.imperative:
        yield from _no_longer(clause, first, any(word not in _CAUSES for word, _ in phrases[1:]))
    if verb.negated and clause.words & {"after all", "anymore"} and (verb.tense is Tense.FUTURE or verb.progressive):
        yield "finishing", first
    if (
        verb.negated
        and verb.tense is Tense.PERFECT
        and clause.has("since", "in", "for")
        and (clause.says("smoke", "vape") or (clause.words & {"months", "years"} and not clause.object))
    ):
        yield "ceasing", clause.verb_words[-1:]
    if verb.negated and verb.progressive and clause.says("go") and clause.particle == "back" and not clause.dated:
        yield "quitting", clause.after("to") if kind_of(clause.after("to")) else ()
    if verb.negated and verb.modal == "can" and lows(clause.sentence)[0] in ("after", "since", "ever"):
        yield "tiring", first if verb.lemma in ENDING_CUES["feeling"] | {"look", "face", "touch"} else ()
    if verb.negated:
        return
    if clause.says("get", "buy") and clause.news and clause.subject.speaks:
        yield "resuming", [token for token in first if token.low != "first"]
        yield "buying", first if lows(first)[:1] in (["the"], ["my"], ["our"]) else ()
    if clause.says("reintroduce", "resume") and clause.news and clause.subject.speaks:
        yield "resuming", first
    if clause.says("replace") and clause.news and not clause.subject.animate:
        yield "quitting", first if not verb.passive else ()
    if clause.words & {"again", "now", "back"} and (clause.holds or verb.modal == "can") and clause.subject.speaks:
        yield "resuming", [*clause.verb_words[-1:], *first] if not clause.says("be", "have") else first
    if clause.imperative and clause.says("scrap", "ditch", "drop", "forget"):
        yield "quitting", first
    if not verb.modal and (clause.news or clause.holds or clause.imperative):
        yield from _passed_over(clause)


def _idioms(clause: Clause) -> set[str]:
    """The verb alone, and with the words that may belong to it."""
    lemma, words = clause.verb.lemma, lows(clause.rest)
    return {
        *(" ".join([lemma, *words[:size]]) for size in range(4)),
        *["give away"] * (clause.says("give") and clause.has("to")),
        *(f"{lemma} {word}" for word, phrase in clause.groups if word and (not phrase or lows(phrase[:1]) == ["of"])),
    }


def _done_with(clause: Clause, first: Tokens, phrases: int) -> Iterator[Parting]:
    """Someone sold, quit, left, tired of or finished it."""
    said, verb = _idioms(clause), clause.verb
    if clause.says("steal", "nick") and lows(first)[:1] in (["my"], ["our"]):
        yield "parting", first
    if clause.says("take", "wean", "pull") and lows(first) == ["me"]:
        yield "quitting", clause.after("off")
    if not clause.subject.animate and not (lows(clause.subject_words) == ["it"] and clause.says("pay")):
        return
    if verb.passive and not said & {"do with", "take off", "pull off", "wean off", "discharge from", "finish with"}:
        return
    # What is dropped or stopped somewhere is an accident or a pause.
    literal = clause.says("drop", "stop", "remove", "delete", "close", "kill", "end", "tear") and (
        clause.after("on", "over", "in", "at", "by", "with", "to")
        or (clause.says("drop") and (lows(first)[:1] == ["my"] or clause.has("off")))
    )
    literal = literal or (clause.says("remove", "delete", "uninstall") and lows(clause.after("from"))[:1] == ["my"])
    literal = literal or (clause.says("do", "finish") and lows(first)[:1] == ["my"] and head(first) in KNOWN["drinks"])
    one_occasion = clause.says("cancel", "finish", "leave") and head(first) in ("lesson", "session", "homework")
    minded = clause.says("leave", "give") and (clause.has("with") or is_occupation(clause.after("to")))
    literal = literal or one_occasion or minded or (clause.says("quit") and "saving" in clause.words)
    unnamed = (lows(first) == ["it"] or not first) and clause.says(*ENDING_CUES["needs no object"])
    for manner in ("parting", "quitting", "halting", "leaving", "tiring", "finishing"):
        somewhere = manner == "leaving" and clause.after("at", "in", "on") and phrases > 1
        if said & ENDING_CUES[manner] and not literal and not somewhere:
            named = clause.discourse.topics[:2] if unnamed and len(clause.discourse.topics) <= 3 else [first]
            lasting = manner == "halting" and (head(first) in ("account", "subscription") or "for good" in clause.words)
            yield from (("quitting" if lasting else manner, phrase) for phrase in named)
    words = lows(clause.rest)
    if any(f"{verb.lemma} {' '.join(words[-size:])}" in ENDING_CUES["set aside"] for size in (1, 2, 4)):
        yield "quitting", [token for token in clause.object if token.low not in ("lapse", "expire", "go", "aside")]
    if clause.says("lose") and clause.subject.speaks and not clause.after("for", "in", "at", "on") and is_name(first):
        yield "dismissing" if clause.has("as") else "mourning", first
    if clause.says("lose") and head(first) in ("account", "contract") and clause.subject.speaks:
        yield "dismissing", [token for token in first if token.capital]
    if clause.says("hand") and clause.has("to") and not clause.object:
        yield "dismissing", clause.subject_words
    if clause.says("let") and words[-1:] == ["go"]:
        yield "quitting", first[:-1]
    if said & {"move out"}:
        yield "quitting", [token for token in takewhile(lambda t: t.low != "'s", first) if token.low != "of"]
    if clause.says("fire", "sack", "dismiss") or (clause.says("let") and words[-1:] == ["go"]):
        yield "dismissing", leading_name(first)
    if clause.says("find") and lows(first)[:1] in (["a"], ["an"]):
        yield "finding", first
    if clause.says("reverse", "revert", "undo") and head(first) in ("decision", "plan"):
        yield "quitting", first[:-1]


def _came_to_an_end(clause: Clause) -> Iterator[Parting]:
    """Its subject is over. With more said than when or why, it is only "off sick" or "closed on Mondays"."""
    said, verb = _idioms(clause), clause.verb
    subjects = (
        clause.discourse.topics[-2:]
        if lows(clause.subject_words) == ["it"]
        else [[t for t in clause.subject_words if t.plain or t.low == "'s"]]
    )
    more = [words for word, words in clause.groups if words and word not in _CAUSES and not _tells_when(clause, words)]
    whole = " ".join([verb.lemma, *(t.low for t in clause.rest if not t.dates)]).removesuffix(" in").removesuffix(" on")
    if whole == "do" and verb.passive and not clause.subject.speaks:  # "the exam is done"
        yield from (("finishing", subject) for subject in subjects)
    if clause.says("heal", "cure", "resolve") or whole in ("be better", "be healed", "clear up"):
        yield from (("healing", subject) for subject in subjects)
    ended = whole in ENDING_CUES["dying"] or (
        said & ENDING_CUES["dying"] and (not more or (clause.says("move", "retire", "die") and not clause.object))
    )
    ended = (
        ended
        and not (clause.object and not clause.says("be", "go", "give", "kick", "bite"))
        and "again" not in clause.words
        and not (clause.holds and clause.dated and clause.says("close", "shut"))
        and not (clause.says("die") and "but" in lows(clause.following) and "it" in lows(clause.following))
    )
    gone = (
        clause.says("go")
        and not clause.rest
        and clause.subject.sort is not Sort.PERSON
        and clause.verb_words[-1].low == "gone"
    )
    taken = (
        verb.passive
        and said & (ENDING_CUES["parting"] | ENDING_CUES["quitting"])
        and not ((more or clause.dated) and clause.holds)
    )
    departed = clause.says("leave") and lows(clause.object) in (["the", "company"], ["the", "team"], ["the", "firm"])
    if departed and clause.subject.sort is Sort.NAME:
        yield "dismissing", clause.subject_words
    if ended or gone or (taken and not clause.subject.speaks):
        yield from (("failing" if clause.says("die") else "dying", subject) for subject in subjects)


def _tells_when(clause: Clause, phrase: Tokens) -> bool:
    """A date, or a time that has none: "last sprint", "in the spring"."""
    return bool(phrase[0].dates) or (clause.happened and phrase[-1].low in ENDING_CUES["seasons"])


def _no_longer(clause: Clause, first: Tokens, restricted: bool) -> Iterator[Parting]:
    verb, words = clause.verb, lows(clause.rest)
    if clause.subject.sort in (Sort.THING, Sort.NAME):
        if "me" in words or words[:1] == ["fun"]:
            yield "tiring", clause.subject_words
        elif not first or (clause.says("be") and verb.tense is not Tense.USED_TO and not has_figure(first)):
            yield "dying", clause.subject_words
        elif clause.subject.sort is Sort.NAME and clause.says("work", "look", "teach", "coach", "manage"):
            yield "dismissing", clause.subject_words
    yield "ceasing", [*clause.verb_words[-1:], *clause.rest] if verb.lemma not in ENDING_CUES["light verbs"] else first
    if verb.shifted and not clause.object and verb.lemma in ("smoke", "vape", "drink", "gamble"):
        yield "ceasing", clause.verb_words[-1:]
    if not restricted:
        felt = verb.modal or verb.lemma in ENDING_CUES["feeling"]
        yield "tiring" if felt else "leaving" if clause.says("work") else "ceasing", first
    if (
        clause.says("be")
        and (thing := clause.object or clause.after("with", "at"))
        and not (clause.object and clause.has("in", "at", "on"))
    ):
        yield "leaving", thing
    if clause.says("follow", "watch", "listen") or (verb.shifted and not clause.rest):
        yield "tiring", first or clause.verb_words[-1:]
    if clause.says("see", "go") and is_name(first):
        yield "dismissing", first
    if clause.says("want", "plan", "intend", "hope") and words[:1] == ["to"]:
        yield "finishing", clause.rest[3:] if words[1:3] in (["be", "a"], ["be", "an"]) else clause.rest[1:]
    if clause.says("mind"):
        yield "relenting", first


def _passed_over(clause: Clause) -> Iterator[Parting]:
    """ "Moved off X", "Y instead of X", "no more X", "my last day at X"."""
    switched = clause.news and clause.says(*ENDING_CUES["switching"])
    if clause.says("decide") and clause.news:
        yield "quitting", clause.after("against")
        if lows(clause.rest)[:2] == ["not", "to"]:
            yield "finishing", clause.rest[3:]
    if switched or (clause.news and "over" in clause.words):
        yield "quitting", clause.after("from")
    if clause.changed or switched or (clause.news and clause.says("adopt", "choose", "pick", "get", "buy")):
        yield "quitting", clause.after("instead of", "rather than")
    if clause.changed and lows(clause.following)[:2] == [",", "not"]:  # "errors go to Kite now, not Osprey"
        yield "quitting", leading_name(clause.following[2:])
    tokens = lows(clause.tokens)
    for at in (at for at, low in enumerate(tokens) if low in _OPENINGS):
        for size in (1, 2, 3):
            cue = " ".join(tokens[at : at + size])
            if cue in ENDING_CUES["no more"] | ENDING_CUES["farewells"] and (
                cue != "replace" or tokens[at - 1] == "to"
            ):
                named = takewhile(lambda t: t.plain or t.low in ("the", "my", "our"), clause.tokens[at + size :])
                yield "leaving" if cue in ENDING_CUES["farewells"] else "quitting", list(named)
