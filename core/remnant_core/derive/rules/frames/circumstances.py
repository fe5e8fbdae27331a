"""Changes told by their circumstances: "the move is done, we're in York now", "switched gyms, I'm at Ironworks"."""

from collections.abc import Iterator

from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.home import place_of, residence
from remnant_core.derive.rules.frames.people import relation, relation_slot
from remnant_core.derive.rules.frames.posts import employment, occupation
from remnant_core.derive.rules.frames.usage import using
from remnant_core.derive.rules.frames.vocabulary import KIND_NOUNS, KNOWN, is_occupation, is_place, kind_of
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import WORDS, singular
from remnant_core.derive.rules.grammar.phrases import bare, has_figure, head, is_name, leading_name
from remnant_core.derive.rules.grammar.referents import Sort
from remnant_core.derive.rules.grammar.tokens import Tokens, lows, spell
from remnant_core.derive.rules.grammar.wording import sentence

_ARRIVING = KNOWN["arriving verbs"]
_CHANGING = ("switch", "change", "swap")


def circumstances(clause: Clause) -> Iterator[Finding]:
    subject, discourse = clause.subject, clause.discourse
    who = subject if subject.sort is Sort.PERSON else discourse.writer
    if (
        clause.says(*_CHANGING)
        and clause.news
        and (noun := singular(head(clause.object))) in WORDS["sole relations"] | KNOWN["providers"] | {"employer"}
    ):
        discourse.vacancy = noun
        if not is_name(clause.after("to")) and noun != "employer":
            yield ended(who, [relation_slot((noun,))])
    if (subject.speaks or not clause.subject_words) and not clause.background and (place := _moved_to(clause)):
        yield from residence(who, place, moved=True)
    if not (clause.holds or clause.news) or (clause.date is not None and clause.date.since > clause.said_at):
        return
    if subject.sort is Sort.NAME or (
        subject.sort is Sort.UNKNOWN and lows(clause.subject_words) not in ([], ["it"], ["everything"])
    ):
        return
    around = discourse.surroundings
    if (discourse.vacancy and (name := leading_name(clause.object or clause.after("at", "with", "to")))) or (
        discourse.vacancy and is_name(name := clause.after("to"))
    ):
        noun, discourse.vacancy = discourse.vacancy, ""
        if noun == "employer":
            yield from employment(who, name)
        elif noun in KIND_NOUNS:
            yield from using(clause, who, name, True, kind=KIND_NOUNS[noun])
        elif noun in KNOWN["providers"]:
            yield stated(who, noun, spell(name), sentence(f"{who.label}'s", noun, "is", spell(name)), one=True)
        else:
            yield relation(who, (noun,), spell(name))
    elif around & KNOWN["prospects"] or (around & {"office", "offices"} and not around & KNOWN["hirings"]):
        return
    elif (
        clause.says(*_ARRIVING)
        and (around & KNOWN["removals"] or {"sold", "house"} <= set(lows(clause.sentence)))
        and (place := _new_home(clause))
    ):
        yield from residence(who, place, moved=True)
    elif (
        clause.says("", "be", "start", "sign", "land", "settle", "begin")
        and around & KNOWN["hirings"]
        and subject.sort is not Sort.THING
    ):
        employer = clause.after("at", "with")
        if (
            is_name(employer)
            and not is_place(employer)
            and not kind_of(employer)
            and (clause.changed or clause.news or "new" in clause.words)
        ):
            yield from employment(who, employer)
            yield from occupation(who, role if is_occupation(role := clause.after("as") or clause.object) else ())
    if (
        clause.news
        and clause.says("finish", "complete", "make", "do")
        and head(clause.object) in ("migration", "switch", "move", "cutover", "upgrade", "jump")
        and kind_of(tool := clause.after("to"))
    ):
        yield from using(clause, subject if subject.speaks else discourse.group, tool, True)
    elif _is_done(clause) and (tool := _migrated_to(clause)):
        yield from using(clause, discourse.group, tool, True)


def _migrated_to(clause: Clause) -> Tokens:
    """The tool in "the migration to Postgres", or in "the Java 21 upgrade"."""
    words = clause.subject_words
    if clause.subject.noun[:1] in (("migration",), ("switch",), ("move",), ("upgrade",), ("cutover",)):
        return tool if kind_of(tool := _after_to(words)) else ()
    tool = bare(words)[:-1]
    return tool if head(words) == "upgrade" and kind_of(tool) and has_figure(tool) else ()


def _new_home(clause: Clause) -> Tokens:
    subject = clause.subject
    if subject.sort is Sort.THING:
        arrived = subject.noun[0] in ("move", "relocation") and _is_done(clause)
        return place_of(clause, _after_to(clause.subject_words)) if arrived else ()
    thing = head(bare(clause.object))
    if thing in ("move", "relocation"):
        return place_of(clause, clause.after("to"))
    if clause.says("be", "") and not (
        clause.changed or clause.words & KNOWN["removals"] or "officially" in clause.words
    ):
        return ()
    if not thing or thing in KNOWN["dwellings"] | {"lease", "keys", "life", "boxes"}:
        return place_of(clause, clause.after("in", "into"))
    return ()


def _moved_to(clause: Clause) -> Tokens:
    """ "Since the move to York" takes the move for granted."""
    words = lows(clause.tokens)
    for at in range(len(words) - 4):
        granted = words[at] in ("after", "since") and words[at + 1] in ("the", "my", "our")
        if granted and words[at + 2 : at + 4] == ["move", "to"] and (clause.holds or clause.news):
            place = leading_name(clause.tokens[at + 4 :])
            return place if is_place(place) or clause.discourse.surroundings & {"unpacked", "unpacking"} else ()
    return ()


def _after_to(words: Tokens) -> Tokens:
    return words[lows(words).index("to") + 1 :] if "to" in lows(words) else ()


def _is_done(clause: Clause) -> bool:
    return (
        (clause.says("go") and clause.news)
        or clause.says("do", "finish", "complete", "merge", "land", "ship")
        or lows(clause.object) == ["complete"]
    )
