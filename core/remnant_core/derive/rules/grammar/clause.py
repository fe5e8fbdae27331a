"""One clause, as the frames see it."""

import re
from datetime import datetime, timedelta
from itertools import pairwise

from msgspec import Struct

from remnant_core.derive.rules.grammar.lexicon import WORDS
from remnant_core.derive.rules.grammar.referents import Discourse, Referent
from remnant_core.derive.rules.grammar.tokens import Kind, Token, Tokens, lows
from remnant_core.derive.rules.grammar.verbs import Tense, Verb
from remnant_core.text.dates import DateMention, Lean
from remnant_core.text.periods import Grain

_LIMITS = ("to", "until", "till", "for", "by", "of", "due", "through", "the", "my", "our")
_REVERSED = re.compile(r"\b(?:but|then)\b.*\b(?:roll(?:ed)?(?: it)? back|revert|undo|switch back|move back)\b")
_OCCASIONS = ("days", "weekends", "mornings", "evenings", "nights", "reasons", "choice", "money", "much")
_TRIALS = frozenset({"check", "compare", "debug", "reproduce", "see", "test", "try", "verify"})
_HENCEFORTH = frozenset({"from now on", "going forward", "from here on", "moving forward"})
_NEWS_LASTS = timedelta(days=550)


class Clause(Struct, kw_only=True):
    subject: Referent
    subject_words: Tokens
    verb: Verb
    verb_words: Tokens
    rest: Tokens  # the complement, without adverbs
    groups: list[tuple[str, list[Token]]]  # the same, by preposition
    tokens: Tokens  # all of it, with whatever led into it
    sentence: Tokens
    following: Tokens  # the rest of the sentence
    words: frozenset[str]
    discourse: Discourse
    said_at: datetime
    dated: bool
    imperative: bool = False
    implied: bool = False  # "Moved house" leaves its subject out
    background: bool = False  # part of a story about the past
    conditional: bool = False  # "... when it rains"
    careless: bool = False  # written without capitals, so that names cannot be told by them

    @property
    def object(self) -> Tokens:
        return self.groups[0][1]

    def after(self, *prepositions: str) -> Tokens:
        """The first phrase, other than a date, that one of these prepositions governs."""
        phrases = (words for preposition, words in self.groups if preposition in prepositions)
        return next((words for words in phrases if words and words[0].kind is not Kind.DATE), ())

    def has(self, *prepositions: str) -> bool:
        return any(preposition in prepositions for preposition, _ in self.groups)

    def says(self, *lemmas: str) -> bool:
        return self.verb.lemma in lemmas

    @property
    def particle(self) -> str:
        """The preposition straight after the verb."""
        return self.groups[1][0] if len(self.groups) > 1 and not self.object else ""

    @property
    def current(self) -> bool:
        """Whether it tells how things stand, affirmed or denied."""
        verb = self.verb
        ongoing = verb.progressive or (
            not verb.negated and self.words & {"since", "for", "always", "life"} and verb.lemma in _DURATIVE
        )
        present = verb.tense is Tense.PRESENT or (verb.tense is Tense.PERFECT and bool(ongoing))
        decreed = (
            verb.modal in ("should", "must")
            and self.says("be")
            and not self.subject.animate
            and self.words & _HENCEFORTH
        )
        return present and not ((verb.modal and not decreed) or self.imperative or self.conditional or self.passing)

    @property
    def holds(self) -> bool:
        return self.current and not self.verb.negated

    @property
    def denied(self) -> bool:
        return self.current and self.verb.negated and not self._qualified

    @property
    def _qualified(self) -> bool:
        """ "Not on Fridays" and "not for ethical reasons" deny only that much."""
        phrases = [words for _, words in self.groups if words]
        return any(words[-1].low.endswith(_OCCASIONS) for words in phrases[1:])

    @property
    def over(self) -> bool:
        """Whether it says that something is not so now, whether or not it once was."""
        return self.denied or (self.verb.tense is Tense.USED_TO and not self.verb.negated)

    @property
    def happened(self) -> bool:
        verb = self.verb
        return verb.tense in (Tense.PAST, Tense.PERFECT) and not (verb.negated or verb.modal or verb.progressive)

    @property
    def news(self) -> bool:
        """Whether it happened, and its result stands until something later is known."""
        undone = any(token.low in ("stayed", "until", "till", "then", "later") for token in self.following)
        old = self.date is not None and self.said_at - self.date.until > _NEWS_LASTS
        after = " ".join(token.lemma or token.low for token in self.following)
        if _REVERSED.search(after) and not self.says("go", "switch"):
            return False
        return self.happened and not (self.background or self.passing or (old and undone))

    @property
    def ceased(self) -> bool:
        """Whether a denial is of something that used to be so."""
        return self.over and (self.changed or "no longer" in self.words or self.verb.tense is Tense.USED_TO)

    @property
    def changed(self) -> bool:
        return self.verb.shifted or "as of" in self.words or not self.words.isdisjoint(WORDS["now"])

    @property
    def additional(self) -> bool:
        return self.restricted or bool(
            self.words & WORDS["also"] or self.words & {"another", "second", "side", "alongside", "sometimes"}
        )

    @property
    def restricted(self) -> bool:
        """ "At home I'm the cook", "on Sundays I get up at nine": it holds only there, or only then."""
        first, second = lows([*self.tokens, *self.tokens])[:2]
        days = second.endswith(("days", "weekends", "holiday", "vacation"))
        return (first == "on" and days) or (first == "at" and second in ("home", "weekends"))

    @property
    def _provisional(self) -> bool:
        """Done to try something out, or only until or while something else is so."""
        trial = [words[0].low for word, words in self.groups if word == "to" and words and not words[0].capital]
        if self.happened and not _TRIALS.isdisjoint(trial) and self.says("switch", "change", "set", "move", "swap"):
            return True
        bounded = self.has("until", "till") or lows(self.following)[:1] in (["until"], ["till"], ["while"])
        return bounded and self.subject.animate and self.says("live", "move", "relocate", "cover") and not self.object

    @property
    def passing(self) -> bool:
        if self.words & WORDS["passing"] or self._provisional:
            return True
        if (
            self.verb.tense is not Tense.PRESENT
            or self.verb.shifted
            or self.words & {"since", "as of", "starting", "now"}
        ):
            return False
        brief = ("today", "tonight", "this week", "this weekend", "this morning", "this afternoon", "this evening")
        return not self.words.isdisjoint(brief) and (self.subject.animate or self.verb.lemma != "be")

    @property
    def lean(self) -> Lean:
        past = self.verb.tense in (Tense.PAST, Tense.PERFECT, Tense.USED_TO) or self.verb.shifted
        past = past and not self.says(
            "schedule", "book", "plan", "reschedule", "postpone", "extend", "renew", "push", "delay"
        )
        past = past or any(a.low == "after" and b.low.endswith("ing") for a, b in pairwise(self.tokens))
        return Lean.PAST if past or "since" in self.words else Lean.FUTURE

    @property
    def date(self) -> DateMention | None:
        """When it happened or will, if it says."""
        if not self.dated or (self.says("schedule", "book", "plan", "reschedule") and self.happened):
            return None  # the date of "I booked it for Friday" is that of the thing arranged
        end = self.rest[-1].end if self.rest else self.tokens[-1].end
        for before, token in zip((None, *self.tokens), self.tokens, strict=False):
            if token.dates and token.start < end and (before is None or before.low not in _LIMITS):
                return token.dates.get(self.lean)
        return None

    @property
    def took_effect(self) -> datetime | None:
        """When a change took place, if before it was told of."""
        date = self.date
        if date is None or not (self.happened or self.verb.shifted) or date.since > self.said_at:
            return None
        if date.grain is Grain.DAY or not date.relative:
            return date.since if date.until <= self.said_at else None
        # "Last month" is taken at its end: by then it surely held, whatever else was said during that month.
        return date.until - timedelta(seconds=1) if date.until <= self.said_at else None


_DURATIVE = frozenset(
    {"be", "live", "work", "have", "own", "use", "love", "like", "hate", "play", "drive", "base", "teach"}
)
