"""Name, age, diet, allergies, marital state and other things that someone is."""

from collections.abc import Iterator

from msgspec.structs import replace

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.vocabulary import KNOWN
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import WORDS
from remnant_core.derive.rules.grammar.phrases import bare, canonical, conjuncts, head, is_name, is_vague, leading_name
from remnant_core.derive.rules.grammar.referents import Referent, Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows, spell
from remnant_core.derive.rules.grammar.verbs import Tense
from remnant_core.derive.rules.grammar.wording import phrase, retell, sentence, standalone
from remnant_core.facts.model import FactType

_RULED_OUT_BY = {
    "vegan": {"meat", "chicken", "beef", "pork", "steak", "fish", "dairy", "cheese", "eggs"},
    "vegetarian": {"meat", "chicken", "beef", "pork", "steak", "fish"},
    "pescatarian": {"meat", "chicken", "beef", "pork", "steak"},
}
_BODY_CLOCKS = frozenset({"night owl", "morning person", "night person"})
_PEOPLES = ("ish", "ian", "ese", "can", "ean")


def identity(clause: Clause) -> Iterator[Finding]:
    who, what = clause.subject, clause.object
    if clause.says("call") and lows(what)[:1] == ["me"] and not clause.verb.negated and not clause.conditional:
        asked = clause.imperative or (lows(clause.subject_words) == ["you"] and clause.verb.modal in ("can", "may"))
        if asked or (clause.holds and lows(clause.subject_words)[-1:] in (["everyone"], ["people"], ["friends"])):
            yield from naming(clause.discourse.writer, what[1:], "goes_by")
    if clause.imperative and clause.says("address", "refer") and "me" in clause.words and not clause.verb.negated:
        yield from naming(clause.discourse.writer, clause.after("as"), "goes_by")
    if (
        who.noun == ("divorce",)
        and who.owner
        and who.owned
        and clause.news
        and clause.says("finalise", "finalize", "come")
    ):
        text = sentence(who.owner.label, "is divorced")
        yield stated(who.owner, "marital_status", "divorced", text, one=True, ends=[Claim(who.owner.key, "partner")])
    if not who.animate or clause.imperative:
        return
    if clause.says("go") and clause.holds and clause.particle == "by":
        yield from naming(who, clause.after("by"), "goes_by")
    elif (
        clause.says("call")
        and clause.verb.passive
        and who.sort is Sort.SELF
        and (clause.holds or clause.verb.modal == "would rather")
    ):
        yield from naming(who, () if clause.verb.negated else what, "goes_by")
    elif (
        clause.says("prefer", "like", "want")
        and lows(clause.rest)[:3] == ["to", "be", "called"]
        and not clause.verb.negated
    ):
        yield from naming(who, clause.after("called"), "goes_by")
    elif clause.says("use") and clause.holds and (_are_pronouns(what)):
        yield stated(who, "pronouns", what[0].low, sentence(f"{who.label}'s pronouns are", what[0].low), one=True)
    elif (
        clause.says("be")
        and clause.holds
        and head(zone := clause.after("on", "in")) in ("time", "timezone", "zone")
        and bare(zone)[0].capital
    ):
        name = spell(leading_name(bare(zone)))
        yield stated(who, "timezone", name, sentence(f"{who.label}'s timezone is", name), one=True)
    elif clause.news and (
        (clause.says("give") and head(what) == "birth") or (clause.says("have") and head(what) == "baby")
    ):
        yield stated(
            who, "had", "baby", retell(clause), FactType.EVENT, ends=[Claim(who.key, "is", "pregnant")], importance=0.9
        )
    elif clause.says("turn") and clause.news and _is_age(what):
        yield _age(who, what)
    elif (
        diet := next((low for low in lows(what or clause.after("on"))[:3] if low in KNOWN["diets"]), "")
        if not clause.says("be") or not what
        else ""
    ):
        kept = (
            clause.says("do", "eat", "follow", "be")
            and clause.holds
            and head(what or clause.after("on")) in (diet, "diet")
        )
        if kept or (clause.says("go", "become", "turn") and clause.news):
            yield _diet(who, diet)
        elif clause.over and clause.says("do", "eat", "follow", "be"):
            yield ended(who, ["diet"], diet)
    elif clause.says("marry", "engage", "divorce", "separate", "widowed") and not what:
        yield from _marital(clause)
    elif clause.says("have", "develop", "outgrow") and head(what) in (
        "allergy",
        "allergies",
        "intolerance",
    ):
        yield from _allergies(
            clause, clause.after("to") or bare(what)[:-1], clause.holds or (clause.says("develop") and clause.news)
        )
    elif (
        clause.says("diagnose")
        and clause.verb.passive
        and clause.happened
        and not is_vague(illness := clause.after("with"))
    ):
        yield stated(who, "has", canonical(illness), retell(clause), importance=0.9)
    elif clause.says("be"):
        yield from _is(clause)
    elif clause.news and (
        become := what if clause.says("become") else clause.after("into") if clause.says("turn") else ()
    ):
        present = replace(clause.verb, lemma="be", tense=Tense.PRESENT)
        if head(become) in KNOWN["identities"]:
            yield from _is(replace(clause, verb=present, rest=become, groups=[("", list(become))]))


def naming(who: Referent, name: Tokens, predicate: str) -> Iterator[Finding]:
    if is_name(name) or (len(name) == 1 and name[0].kind is Kind.QUOTE):
        wording = f"{who.label} goes by" if predicate == "goes_by" else f"{who.label}'s name is"
        value = canonical(name)
        yield stated(who, predicate, value, sentence(wording, value), one=True, importance=0.9)


def diets_ended_by(who: Referent, food: str) -> list[Claim]:
    return [Claim(who.key, "diet", diet) for diet, foods in _RULED_OUT_BY.items() if food.lower() in foods]


def _is(clause: Clause) -> Iterator[Finding]:
    who, what = clause.subject, clause.object
    noun = head(what)
    if noun in ("allergic", "intolerant") and (things := clause.after("to") or what[:-1]):
        yield from _allergies(clause, things, clause.holds)
    elif noun in KNOWN["diets"] and len(what) <= 3:
        if (clause.holds and who.sort is not Sort.NAME) or (clause.holds and not clause.has("for")):
            yield _diet(who, noun)
        elif clause.over:
            yield ended(who, ["diet"], noun)
    elif lows(what)[:1] == ["single"] and lows(what)[1:2] in ([], ["and"]) and clause.holds:
        ends = [Claim(who.key, "partner")]
        yield stated(
            who, "marital_status", "single", retell(clause, what[:1]), FactType.RELATIONSHIP, one=True, ends=ends
        )
    elif (
        _is_age(what)
        and clause.holds
        and len(clause.groups) == 1
        and (who.sort is not Sort.NAME or "old" in clause.words)
    ):
        yield _age(who, what)
    elif noun in KNOWN["conditions"] or (
        noun in KNOWN["identities"] and what[0].low in ("a", "an") and _is_telling(what)
    ):
        value = (
            canonical(clause.rest)
            if noun == "member"
            else noun
            if noun in KNOWN["conditions"] and noun != "intolerant"
            else canonical(what)
        )
        if clause.holds and not is_vague(what):
            ends = [Claim(who.key, "is", other) for other in _BODY_CLOCKS - {value} if value in _BODY_CLOCKS]
            yield stated(
                who, "is", value, sentence(who.label, "is", phrase(standalone(clause))), ends=ends, importance=0.7
            )
        elif clause.over:
            yield ended(who, ["is"], value)
    elif who.sort is Sort.SELF and clause.holds and is_name(what) and len(clause.groups) == 1 and len(what) <= 3:
        if (
            (noun.endswith(_PEOPLES) and len(noun) > 6)
            or noun in WORDS["languages"]
            or noun in ("irish", "swiss", "welsh", "indian")
        ):
            yield stated(who, "is", canonical(what), retell(clause))
        elif what[0].low != "team" and not any(token.text.isupper() for token in what) and who.key.lower() != noun:
            yield from naming(who, what, "name")


def _are_pronouns(what: Tokens) -> bool:
    spelt_out = len(what) == 1 and what[0].low.startswith(("she/", "he/", "they/"))
    return spelt_out or (head(what) == "pronouns" and len(what) == 2)


def _is_telling(what: Tokens) -> bool:
    """ "A morning person" says something; "a lucky person" does not."""
    if what[-1].low in ("person", "man", "woman"):
        return len(what) > 2 and what[-2].low in ("morning", "night", "cat", "dog", "trans", "transgender")
    return True


def _allergies(clause: Clause, things: Tokens, affirmed: bool) -> Iterator[Finding]:
    who = clause.subject
    for thing in conjuncts(things):
        thing = [token for token in thing if token.low not in ("severe", "mild", "bad", "serious")]
        if is_vague(thing) or lows(thing) in (["a"], ["an"], ["no"]):
            continue
        value = canonical(thing).lower().removesuffix("s")
        if affirmed:
            wording = "is intolerant of" if clause.words & {"intolerant", "intolerance"} else "is allergic to"
            text = sentence(who.label, wording, phrase(thing))
            yield stated(who, "allergic_to", value, text, FactType.CONSTRAINT, importance=0.95)
        elif clause.over or (clause.says("outgrow") and clause.news):
            yield ended(who, ["allergic_to"], value)


def _marital(clause: Clause) -> Iterator[Finding]:
    who = clause.subject
    state = clause.verb_words[-1].low
    if state not in KNOWN["marital"]:
        return
    if state == "separated" and (clause.after("in", "at", "by", "on") or "got" in clause.words):
        return  # in a crowd
    if clause.over:
        yield ended(who, ["marital_status"], state)
    elif (
        clause.holds and clause.verb.passive and not clause.verb.progressive and not clause.has("in", "with")
    ) or clause.news:
        parted = [Claim(who.key, "partner")] * (state not in ("married", "engaged"))
        yield stated(
            who, "marital_status", state, retell(clause), FactType.RELATIONSHIP, one=True, ends=parted, importance=0.8
        )


def _is_age(what: Tokens) -> bool:
    if not what or what[0].kind is not Kind.NUMBER or lows(what[1:]) not in ([], ["years", "old"]):
        return False
    return what[0].low.isalpha() or (what[0].low.isdigit() and int(what[0].low) < 120)


def _age(who: Referent, what: Tokens) -> Finding:
    return stated(who, "age", what[0].low, sentence(who.label, "is", spell(what[:1]), "years old"), one=True)


def _diet(who: Referent, diet: str) -> Finding:
    diet = {"veggie": "vegetarian", "pescetarian": "pescatarian"}.get(diet, diet)
    ends = [Claim(who.key, "eats", food) for food in ("meat", "fish") if food in _RULED_OUT_BY.get(diet, ())]
    return stated(
        who, "diet", diet, sentence(who.label, "is", diet), FactType.CONSTRAINT, one=True, ends=ends, importance=0.8
    )
