"""Sets a clause beside the known facts of its subject, and adds what it ends or replaces."""

from msgspec.structs import replace

from remnant_core.derive.rules.beliefs import Belief, Beliefs, belief_of, names_in, stems
from remnant_core.derive.rules.findings import Finding, stated
from remnant_core.derive.rules.frames.people import relation_slot
from remnant_core.derive.rules.grammar.clause import Clause
from remnant_core.derive.rules.grammar.lexicon import WORDS
from remnant_core.derive.rules.grammar.referents import NOBODY, Sort
from remnant_core.derive.rules.grammar.tokens import Kind, lows
from remnant_core.derive.rules.grammar.wording import phrase, retell, standalone
from remnant_core.derive.rules.revisions.endings import endings
from remnant_core.derive.rules.revisions.said import NO_TOPIC
from remnant_core.derive.rules.revisions.successions import successor, traded
from remnant_core.derive.rules.revisions.swaps import superseded
from remnant_core.facts.model import FactType

_LONGEST_UPDATE = 16


def revise(clause: Clause, findings: list[Finding], known: Beliefs) -> list[Finding]:
    findings = [_under_their_name(finding, clause, known) for finding in findings]
    beliefs = known.about(_concerned(clause), clause.said_at)
    if not beliefs:
        return findings
    if arrived := list(successor(clause, beliefs)):
        return arrived
    findings = [_reworded(finding, clause, beliefs) for finding in findings]
    asserted = {finding.claim for finding in findings}
    others = [belief for belief in beliefs if belief.claim not in asserted]
    if ends := tuple(claim for claim in endings(clause, beliefs) if claim not in asserted):
        findings = [Finding(ends=ends), *findings]
    old = traded(clause, others) or superseded(clause, findings, others)
    swapped = clause.says("switch", "swap", "replace", "change", "move", "trade") and clause.after("to", "for", "with")
    if old is None and ends and swapped and not any(finding.claim for finding in findings):
        old = next(belief for belief in beliefs if belief.claim == ends[0])
    if old is None:
        return findings
    for at, finding in enumerate(findings):
        if finding.claim and finding.kind is not FactType.EVENT:
            return [*findings[:at], replace(finding, ends=(*finding.ends, old.claim)), *findings[at + 1 :]]
    if len(clause.tokens) > _LONGEST_UPDATE:
        return findings
    return [*(finding for finding in findings if finding.claim is None), _update(clause, old)]


def _reworded(finding: Finding, clause: Clause, beliefs: list[Belief]) -> Finding:
    """A known claim with another figure or manner would be taken for a repeat, so it gets a value of its own."""
    old = next((belief for belief in beliefs if belief.claim == finding.claim), None)
    if old is None or finding.one:
        return finding
    new = belief_of(old.claim, finding.text, finding.kind, clause.said_at)
    shapes = (old.figures.keys() & new.figures.keys()) - {"code"} - (set() if clause.changed else {"date", "clock"})
    differing = {figure for shape in shapes for figure in new.figures[shape] - old.figures[shape]}
    gained, lost = new.topic - old.topic - (NO_TOPIC - new.names), old.topic - new.topic - (NO_TOPIC - old.names)
    if clause.changed and gained and lost and finding.kind is not FactType.EVENT:
        differing |= gained
    elif gained and lost:
        return finding
    if not differing or clause.additional:
        return finding
    claim = replace(old.claim, object=" ".join([old.claim.object or "", *sorted(differing)]))
    return replace(finding, claim=claim, ends=(*finding.ends, old.claim))


def _under_their_name(finding: Finding, clause: Clause, known: Beliefs) -> Finding:
    """What is now said of "my sister" replaces what was said of Ana, if Ana is the one sister known."""
    who = clause.subject
    if who.sort is not Sort.PERSON or who.name or not who.owner or not who.sole:
        return finding
    slot = relation_slot(who.noun)
    names = [b.claim.object for b in known.about([who.owner.key], clause.said_at) if b.claim.predicate == slot]
    if len(names) != 1 or not names[0]:
        return finding
    own = [replace(finding.claim, object=None)] if finding.claim and finding.one else []
    named = (replace(claim, subject=names[0]) for claim in (*own, *finding.ends) if claim.subject == who.key)
    return replace(finding, ends=(*finding.ends, *named))


def _concerned(clause: Clause) -> list[str]:
    """Whose facts it may change: what a sister gives up, the writer has not."""
    subject, words = clause.subject, lows(clause.subject_words)
    ours = [clause.discourse.writer.key, clause.discourse.group.key]
    if subject.sort is Sort.PERSON:
        return [subject.key, *ours] if _reaches_us(clause) else [subject.key]
    if subject.sort is Sort.NAME:  # it may be the very thing that is over, or a plain noun that opens the sentence
        is_topic = not clause.object or clause.says(
            "be", "approve", "go", "replace", "supersede", "give", "look", "work", "take"
        )
        is_topic = is_topic or (clause.says("leave") and lows(clause.object)[:1] == ["the"])
        return [subject.key, *ours] if is_topic or clause.says("hand") or _reaches_us(clause) else [subject.key]
    if subject.sort is Sort.THING and subject.owner and not subject.owner.speaks:
        return [subject.owner.key]
    household_pet = words[:1] == ["the"] and words[-1] in WORDS["pets"]
    if subject.sort is not Sort.UNKNOWN or _reaches_us(clause) or household_pet:
        return ours
    if words in (["he"], ["she"], ["they"]):  # "they moved the deadline to Friday"
        return ours if clause.has("to") and lows(clause.object)[:1] in (["the"], ["it"]) else []
    if words == ["you"]:
        return ours if clause.verb.modal or clause.verb.negated or clause.words & {"free", "allowed"} else []
    others = not words and lows(clause.tokens)[0] in ("a", "an", "one", "some", "his", "her", "their", "your")
    return ours if words in ([], ["it"], ["everything"], ["that"]) and not others else []


def _reaches_us(clause: Clause) -> bool:
    return bool({"me", "my", "our", "us"} & set(lows(clause.object)))


def aftermath(clause: Clause, findings: list[Finding], known: Beliefs) -> Finding | None:
    """Where a sentence ends a known fact and names something new that no frame could read, it is kept as said."""
    ends = {claim for finding in findings for claim in finding.ends}
    gone = {claim.object for claim in ends}  # what became of the one who left does not name who followed
    told = any(f.claim and f.kind is not FactType.EVENT and f.claim.subject not in gone for f in findings)
    if told or len(clause.sentence) > _LONGEST_UPDATE:
        return None
    beliefs = known.about({claim.subject for claim in ends}, clause.said_at)
    old = next((belief for belief in beliefs if belief.claim in ends and belief.names), None)
    if old is None or clause.sentence[-1].low == "?":
        return None
    fresh = names_in(clause.sentence[1:]) - old.topic - stems(clause.subject_words)
    return _update(replace(clause, subject=NOBODY, tokens=clause.sentence), old) if fresh else None


def _update(clause: Clause, old: Belief) -> Finding:
    """Worded from the new message alone, so that erasing the old one leaves nothing of it here."""
    writer = clause.discourse.writer
    retold = (
        clause.verb.lemma
        and clause.subject.label
        and not clause.imperative
        and len(standalone(clause)) == len(clause.rest)
        and all(
            token in clause.rest or not token.plain
            for token in clause.tokens
            if token.start >= clause.verb_words[-1].end
        )
    )
    said = phrase(
        [
            token
            for token in (clause.sentence if len(clause.sentence) <= 2 * _LONGEST_UPDATE else clause.tokens)
            if token.kind is not Kind.MARK or token.low == ","
        ],
        clause.lean,
        verbatim=True,
    )
    text = (
        retell(clause)
        if retold
        else f"{'The user' if writer.key == 'user' else writer.label} gave an update: “{said}”."
    )
    value = " ".join(token.low for token in clause.tokens if token.plain or token.dates)
    owner = replace(writer, key=old.claim.subject)
    return stated(
        owner,
        "update",
        value,
        text,
        old.kind if old.kind is not FactType.CORRECTION else FactType.FACTUAL,
        ends=[old.claim],
        importance=0.7,
    )
