"""The people and pets in someone's life."""

from collections.abc import Iterator

from msgspec.structs import replace

from remnant_core.derive.proposals import Claim
from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.duties import duties
from remnant_core.derive.rules.frames.home import home
from remnant_core.derive.rules.frames.vocabulary import KNOWN, is_occupation
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import RELATIONS, WORDS, singular
from remnant_core.derive.rules.grammar.phrases import bare, canonical, conjuncts, head, is_name, leading_name
from remnant_core.derive.rules.grammar.referents import Referent, Sort
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows, spell, word
from remnant_core.derive.rules.grammar.wording import retell, sentence
from remnant_core.facts.model import FactType

_PARTNERS = frozenset(
    {"partner", "spouse", "wife", "husband", "girlfriend", "boyfriend", "fiance", "fiancé", "fiancee", "fiancée"}
)
_SAME = {
    **dict.fromkeys(_PARTNERS, "partner"),
    **dict.fromkeys(("line manager", "supervisor", "boss"), "manager"),
    **dict.fromkeys(("gp", "physician", "family doctor"), "doctor"),
    "neighbor": "neighbour",
    "coworker": "colleague",
    "co-worker": "colleague",
    "flatmate": "roommate",
    "housemate": "roommate",
    "landlady": "landlord",
    "personal trainer": "trainer",
    "team lead": "lead",
    "tech lead": "lead",
}
_FORMER = frozenset({"old", "former", "ex", "previous", "late", "last", "first", "then", "future"})
_SPECIES = {"kitten": "cat", "tabby": "cat", "bunny": "rabbit"} | dict.fromkeys(KNOWN["dogs"], "dog")


def people(clause: Clause) -> Iterator[Finding]:
    who, what = clause.subject, clause.object
    if duty := duties(clause):
        yield duty
    elif clause.says("be", "become", "call", "name") and clause.rest:
        yield from _equated(clause)
    elif (
        clause.says("die")
        or (clause.says("pass") and clause.particle == "away")
        or (clause.says("put") and clause.verb.passive)
    ):
        if (
            clause.happened
            and who.sort in (Sort.PERSON, Sort.NAME)
            and (
                not clause.says("put")
                or (clause.has("down") and not clause.after("as", "for"))
                or "sleep" in clause.words
            )
        ):
            yield stated(who, "died", "yes", retell(clause), FactType.EVENT, ends=_loss(clause, who), importance=0.9)
    elif (
        clause.says("take", "replace", "step", "succeed")
        and (clause.news or (clause.holds and clause.verb.progressive and clause.has("over") and not clause.dated))
        and who.sort is Sort.NAME
        and (post := clause.after("as"))
    ):
        office = clause.discourse.resolve(post)
        if clause.particle == "down":
            yield ended(office.owner or who, [relation_slot(office.noun)], who.name)
        elif office.owner and office.sort is Sort.PERSON:
            yield relation(office.owner, office.noun, who.name, new=True)

    elif (
        clause.news
        and clause.says("end")
        and "things" in lows(clause.tokens)
        and is_name(other := clause.after("with"))
    ):
        yield ended(clause.discourse.writer, ["partner"], spell(other))
    elif clause.news and who.noun[-1:] in (("baby",), ("daughter",), ("son",)) and clause.says("arrive", "bear"):
        yield ended(clause.discourse.writer, ["is"], "pregnant")
    elif (
        clause.news
        and clause.says("move")
        and lows(clause.after("out"))[-1:] != ["way"]
        and clause.particle == "out"
        and who.sort in (Sort.PERSON, Sort.NAME)
    ):
        writer = clause.discourse.writer
        yield ended(writer, ["lives_with", "roommate"], who.name or canonical(clause.subject_words))
        yield from home(clause)
    elif not who.animate:
        return
    elif (
        clause.news
        and clause.says("call", "break", "end")
        and head(what or clause.after("off")) in ("engagement", "wedding")
        and (clause.has("off") or head(what) == "engagement")
    ):
        yield ended(who, ["marital_status"], "engaged")
    elif clause.says("report") and clause.holds and is_name(boss := clause.after("to")):
        yield relation(who, ("manager",), spell(boss))
    elif clause.says("be") and clause.ceased and "together" in clause.words and not clause.rest:
        yield ended(who, ["partner"])
    elif (
        clause.says("see")
        and clause.holds
        and clause.verb.progressive
        and lows(what) in (["someone"], ["somebody"])
        and not clause.after("about", "for")
    ):
        yield ended(who, ["marital_status"], "single")
    elif clause.says("date") and is_name(what) and clause.current:
        yield relation(who, ("partner",), spell(what)) if clause.holds else ended(who, ["partner"], spell(what))
        yield from [ended(who, ["marital_status"], "single")] * clause.holds
    elif clause.says("marry") and (clause.holds or clause.news) and is_name(spouse := what or clause.after("to")):
        yield relation(who, ("spouse",), spell(spouse))
        yield stated(
            who, "marital_status", "married", sentence(who.label, "is married"), FactType.RELATIONSHIP, one=True
        )
    elif clause.news and (
        (clause.says("break", "split") and clause.particle == "up" and not clause.after("up"))
        or (clause.says("divorce") and what)
        or (clause.says("dump") and lows(what) == ["me"])
    ):
        other = clause.after("with") or what or leading_name(clause.subject_words)
        whose = clause.discourse.writer if lows(other) == ["me"] else who
        yield ended(whose, ["partner"], spell(other) if is_name(other) else None)
        yield ended(whose, ["marital_status"])
    elif clause.news and (
        clause.says("rehome", "lose") or (clause.says("put", "give") and clause.has("down", "away", "to"))
    ):
        if (pet := clause.discourse.resolve(what)).sort is Sort.NAME and clause.says("lose", "give"):
            return
        if pet.sort is Sort.NAME or (pet.sort is Sort.PERSON and pet.noun[-1] in WORDS["pets"]):
            yield Finding(ends=tuple(_loss(clause, pet)))
    elif (clause.says("have", "own", "see") and clause.holds) or (
        clause.says("adopt", "get", "rescue", "hire", "find", "register", "switch") and clause.news
    ):
        yield from _introduced(clause)


def relation(owner: Referent, noun: tuple[str, ...], name: str, new: bool = False) -> Finding:
    text = sentence(f"{owner.label}'s", " ".join(noun), "is", name)
    if noun[-1] in WORDS["relations"]:
        text = sentence(name, "is", f"{owner.label}'s", " ".join(noun))
    if (kind := singular(noun[-1])) in WORDS["pets"]:
        text = sentence(
            owner.label, "has", "an" if noun[0][0] in "aeiou" else "a", " ".join((*noun[:-1], kind)), "named", name
        )
        ends = [Claim(owner.key, "not_has", "pets")]
        return stated(
            owner, f"pet_{_SPECIES.get(kind, kind)}", name, text, FactType.RELATIONSHIP, ends=ends, importance=0.7
        )
    predicate = relation_slot(noun)
    one = noun[-1] in WORDS["sole relations"] or (
        new and (predicate in ("roommate", "teacher") or noun[-1] not in RELATIONS)
    )
    one = one or noun[0] in ("biggest", "main", "top")
    return stated(owner, predicate, name, text, FactType.RELATIONSHIP, one=one, importance=0.7)


def presupposed(mentioned: list[Referent]) -> Iterator[Finding]:
    """ "My neighbour Teo" says who Teo is, whatever the sentence goes on to say or ask."""
    for person in mentioned:
        if (
            person.sort is Sort.PERSON
            and person.name
            and person.owner
            and person.owned
            and not _FORMER & set(person.noun)
        ):
            yield relation(person.owner, person.noun, person.name)


def relation_slot(noun: tuple[str, ...]) -> str:
    spelt = " ".join(noun)
    return _SAME.get(spelt, spelt)


def _equated(clause: Clause) -> Iterator[Finding]:
    """ "My manager is Priya", "Priya is my manager", "my dog's name is Rex"."""
    subject, what = clause.subject, clause.object
    if subject.noun == ("name",) and subject.owner and subject.owner.sort is Sort.PERSON:
        subject = subject.owner
    if subject.sort is Sort.NAME and what and what[0].low in ("my", "our", "the"):
        named: Tokens = [replace(word(subject.key, what[0]), capital=True)]  # "he" may stand for the name
        role, names = clause.discourse.resolve(what), [named]
        if what[0].low == "the" and clause.has("at", "of", "for", "on"):
            return
    else:
        role, names = subject, conjuncts(what)
    if role.sort is Sort.THING and role.owned and is_occupation(clause.subject_words if role is subject else what):
        role = replace(role, sort=Sort.PERSON)  # "our on-call engineer"
    if (
        lows(clause.subject_words) == ["it"]
        or role.sort is not Sort.PERSON
        or not role.owner
        or _FORMER & set(role.noun)
    ):
        return
    noun = role.noun if len(names) == 1 else (*role.noun[:-1], singular(role.noun[-1]))
    for name in names:
        informal = clause.careless and len(name) == 1 and name[0].plain and not clause.says("be")
        if (
            not (is_name(name) or informal)
            or name[0].low.endswith(("ish", "ese"))
            or name[0].low in ("italian", "german", "french", "american")
        ):
            continue
        if clause.holds or (clause.says("become") and clause.news):
            yield relation(role.owner, noun, spell(name), new="new" in clause.words or clause.changed)
        elif clause.over:
            yield ended(role.owner, [relation_slot(noun)], spell(name))


def _introduced(clause: Clause) -> Iterator[Finding]:
    """ "I have a dog called Rex", "we got a new manager, Priya"."""
    what = bare(clause.after("with", "to") if clause.says("register", "switch") else clause.object)
    cut = next((at for at in range(1, len(what)) if is_name(what[at:]) and what[at].low != "gp"), len(what))
    name: Tokens = clause.after("called", "named") or what[cut:]
    noun = tuple(token.low for token in what[:cut] if token.low != "new" and token.kind is Kind.WORD)
    if not noun or not (singular(noun[-1]) in RELATIONS or singular(noun[-1]) in WORDS["pets"]):
        return
    for each in conjuncts(name):
        if is_name(each) or (clause.careless and len(each) == 1):
            yield relation(clause.subject, (*noun[:-1], singular(noun[-1])), spell(each), new="new" in clause.words)
    if not name and noun[-1] in _PARTNERS and clause.changed:
        yield ended(clause.subject, ["marital_status"], "single")
    if not name and "new" in lows(what) and head(what) in WORDS["sole relations"]:
        yield ended(clause.subject, [relation_slot(noun)])


def _loss(clause: Clause, gone: Referent) -> list[Claim]:
    owner = (gone.owner if gone.owned else None) or clause.discourse.writer
    if gone.sort is Sort.NAME:
        return [Claim(owner.key, f"pet_{kind}", gone.name) for kind in ("dog", "cat", "rabbit", "hamster")]
    if (kind := gone.noun[-1]) not in WORDS["pets"]:
        return [Claim(gone.key, predicate) for predicate in ("lives_in", "works_at")]
    named = gone.key if "'s " not in gone.key else None
    return [Claim(owner.key, f"pet_{_SPECIES.get(kind, kind)}", named), Claim(owner.key, "has", kind)]
