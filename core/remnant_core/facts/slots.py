"""When two statements are about the same thing, and when they say the same of it.

Matching is by wording alone, since the write path calls no model. It errs towards keeping things apart:
there is no stemming, because Williams is not William, and word order counts.
"""

import re
import unicodedata
from typing import NamedTuple
from uuid import UUID

from remnant_core.auth.tenant import Tenant

_EDGE_PUNCTUATION = ".,;:!?\"'()[]“”‘’«»。，！？、"
_ARTICLES = frozenset({"a", "an", "the"})
_FILLERS = frozenset({"really", "also", "actually", "definitely", "currently", "indeed"})
_THE_USER = frozenset({"i", "me", "myself"})
_CLEFT = re.compile(r"(.+) (?:is|are) (?:what|where|who) (.+)")


class SlotKey(NamedTuple):
    slot_id: UUID
    value_id: UUID


def _words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    words = [word for token in folded.split() if (word := token.lstrip("\"'([“‘«").rstrip(_EDGE_PUNCTUATION))]
    return words or folded.split()


def _phrase(text: str) -> str:
    words = _words(text)
    return " ".join(words[1:] if len(words) > 1 and words[0] in _ARTICLES else words)


def _sentence(text: str) -> str:
    # Within a sentence "a" may be a name or a grade.
    plain = " ".join(word for word in _phrase(text).split() if word == "a" or word not in _ARTICLES | _FILLERS)
    return f"{cleft[2]} {cleft[1]}" if (cleft := _CLEFT.fullmatch(plain)) else plain


def slot_id(tenant: Tenant, audience_id: UUID, subject: str, predicate: str) -> UUID:
    who = _phrase(subject)
    relation = " ".join(_words(re.sub(r"[_-]+", " ", predicate))) or predicate
    return tenant.surrogate("slot", str(audience_id), "user" if who in _THE_USER else who, relation)


def value_id(tenant: Tenant, slot: UUID, value: str) -> UUID:
    return tenant.surrogate("value", str(slot), _phrase(value))


def slot_key(
    tenant: Tenant, audience_id: UUID, sentence: str, subject: str | None, predicate: str | None, value: str | None
) -> SlotKey:
    """A fact with no slot gets one to itself, named by its sentence, so that its repeats still meet."""
    if subject and predicate:
        slot = slot_id(tenant, audience_id, subject, predicate)
        return SlotKey(slot, value_id(tenant, slot, value or _sentence(sentence)))
    slot = tenant.surrogate("sentence", str(audience_id), _sentence(sentence))
    return SlotKey(slot, slot)
