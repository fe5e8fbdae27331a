"""What a sentence takes for granted: "my new job at Norrby" says where I work, whatever is said of the job."""

from collections.abc import Iterator

from remnant_core.derive.rules.findings import Finding, ended, stated
from remnant_core.derive.rules.frames.home import residence
from remnant_core.derive.rules.frames.people import relation_slot
from remnant_core.derive.rules.frames.posts import employment, occupation
from remnant_core.derive.rules.frames.vocabulary import KNOWN, is_occupation, is_organisation, is_place, kind_of
from remnant_core.derive.rules.grammar.lexicon import MODALS, WORDS, Form
from remnant_core.derive.rules.grammar.phrases import attachments, canonical, complement, leading_name
from remnant_core.derive.rules.grammar.referents import Referent
from remnant_core.derive.rules.grammar.tokens import Token, Tokens, lows, spell
from remnant_core.derive.rules.grammar.verbs import read_verb
from remnant_core.derive.rules.grammar.wording import sentence as sentence_of

# With any of these in the sentence, the new job or home may be only in prospect, or long past.
_IN_DOUBT = KNOWN["in doubt"]


def taken_for_granted(sentence: Tokens, writer: Referent) -> Iterator[Finding]:
    words = lows(sentence)
    yield from _former(sentence, writer)
    yield from _had(sentence, writer)
    if "move" in words:
        yield from residence(writer, _move_made(sentence), moved=True)
    if not {"new", "first"} & set(words):
        return
    for at in range(len(words) - 3):
        if words[at] not in ("new", "first") or (at and words[at - 1] not in ("my", "our", "the", ",", "-", "—", ":")):
            continue
        if (
            _IN_DOUBT.intersection(words)
            or MODALS.intersection(words[at:])
            or any(t.dates and not t.low.startswith(("today", "yesterday", "last", "this")) for t in sentence)
        ):
            return
        if at and words[at - 1] == "the" and not {"i", "we"} & set(words[:at]) and not sentence[0].form:
            continue
        groups = dict(reversed(attachments(complement(sentence[at + 2 :]))))
        noun, bare = words[at + 1], not groups[""]
        if words[at] == "new" and noun in KNOWN["dwellings"] - {"room", "studio", "cabin"} and bare:
            yield from residence(writer, leading_name(groups.get("in", ())), moved=True)
        elif bare and (
            (words[at] == "new" and noun in KNOWN["jobs"] - {"offer", "post", "contract"})
            or (words[at] == "first" and noun in ("day", "week", "month", "shift") and _is_about_work(words, groups))
        ):
            yield from employment(writer, leading_name(groups.get("at") or groups.get("with", ())))
            if is_occupation(role := groups.get("as", [])):
                yield from occupation(writer, role)


def _former(sentence: Tokens, writer: Referent) -> Iterator[Finding]:
    """ "My former employer, Norrby" and "my old boss Ida" are so no longer."""
    for at, token in enumerate(sentence[1:-2], 1):
        if token.low in ("former", "ex", "old", "previous") and sentence[at - 1].low in ("my", "our"):
            noun = sentence[at + 1].low
            name = leading_name(sentence[at + 2 + (sentence[at + 2].low in (",", "at")) :])
            if name and noun in ("employer", "company", "job"):
                yield ended(writer, ["works_at"], canonical(name))
            elif name and noun in WORDS["sole relations"] and token.low != "old":
                yield ended(writer, [relation_slot((noun,))], spell(name))


def _had(sentence: Tokens, writer: Referent) -> Iterator[Finding]:
    """Whoever says "my boyfriend" is not single, and "my new iPhone" takes the place of the last phone."""
    words = lows(sentence)
    if _IN_DOUBT.intersection(words) or MODALS.intersection(words) or WORDS["reporting"].intersection(words):
        return
    for at in (at for at, low in enumerate(words[:-2]) if low == "my"):
        new = words[at + 1] == "new"
        if words[at + 1 + new] in ("boyfriend", "girlfriend", "fiance", "fiancé", "fiancee", "fiancée"):
            lasting = not {"up", "dumped", "left", "was", "ex", "single"}.intersection(words)
            yield from [ended(writer, ["marital_status"], "single")] * (lasting and (new or words[at + 2] == "and"))
        elif new and kind_of(device := leading_name(sentence[at + 2 :])) == "phone":
            accessory = any(token.plain for token in sentence[at + 2 + len(device) :][:1])
            if not accessory:
                text = sentence_of(writer.label, "uses", spell(device))
                yield stated(writer, "uses_phone", spell(device), text, ends=ended(writer, ["uses_phone"]).ends)


def _move_made(sentence: Tokens) -> Tokens:
    """ "Since the move to York", "our move to York was hard"."""
    words = lows(sentence)
    at = words.index("move")
    place = leading_name(sentence[at + 2 : at + 6])
    if (
        not at
        or words[at - 1] not in ("the", "my", "our")
        or words[at + 1 : at + 2] != ["to"]
        or not place
        or kind_of(place)
    ):
        return ()
    if (
        _IN_DOUBT.intersection(words)
        or MODALS.intersection(words)
        or is_organisation(place)
        or KNOWN["software"].intersection(words)
    ):
        return ()
    verb = read_verb(sentence, at + 2 + len(place), Form.PAST)
    undone = (
        verb is None
        or verb.lemma in ("fall", "cancel", "postpone", "delay", "call", "push", "put", "plan", "schedule")
        or verb.passive
    )
    since = words[at - 2 : at - 1] == ["since"]
    return (
        place
        if since or (not undone and is_place(place)) or (not undone and {"settled", "unpacked", "boxes"} & set(words))
        else ()
    )


def _is_about_work(words: list[str], groups: dict[str, list[Token]]) -> bool:
    """A first day can be at a school or a theme park too."""
    place = lows(groups.get("at", []))
    return not {"university", "college", "school", "park", "disney", "camp", "gym", "conference", "festival"} & {
        *place,
        *words,
    }
