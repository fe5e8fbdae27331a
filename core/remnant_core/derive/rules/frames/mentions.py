"""What a sentence takes for granted: "my new job at Norrby" says where I work, whatever is said of the job."""

from collections.abc import Iterator

from remnant_core.derive.rules.findings import Finding
from remnant_core.derive.rules.frames.home import residence
from remnant_core.derive.rules.frames.posts import employment, occupation
from remnant_core.derive.rules.frames.vocabulary import KNOWN, is_occupation
from remnant_core.derive.rules.grammar.lexicon import MODALS
from remnant_core.derive.rules.grammar.phrases import attachments, complement, leading_name
from remnant_core.derive.rules.grammar.referents import Referent
from remnant_core.derive.rules.grammar.tokens import Token, Tokens, lows

# With any of these in the sentence, the new job or home may be only in prospect, or long past.
_IN_DOUBT = KNOWN["in doubt"]


def taken_for_granted(sentence: Tokens, writer: Referent) -> Iterator[Finding]:
    words = lows(sentence)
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


def _is_about_work(words: list[str], groups: dict[str, list[Token]]) -> bool:
    """A first day can be at a school or a theme park too."""
    place = lows(groups.get("at", []))
    return not {"university", "college", "school", "park", "disney", "camp", "gym", "conference", "festival"} & {
        *place,
        *words,
    }
