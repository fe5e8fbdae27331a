"""An episode's intent, entities, domain, emotion and importance, from its wording alone."""

import re
from collections import Counter

from remnant_core.episodes.model import Episode, Outcome, Parse, Role
from remnant_core.text.names import find_names
from remnant_core.text.wordlists import load_words

_LISTS = load_words(__file__)
_DOMAINS = {word: name[7:] for name, words in _LISTS.items() if name.startswith("domain ") for word in words}
_EMOTIONS = {word: name[8:] for name, words in _LISTS.items() if name.startswith("emotion ") for word in words}
_MOST_ENTITIES = 32
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")
_OPENING = r"(?:^|[.!?\n] ?)"

# The first that matches is the intent.
_INTENTS = {
    "correction": r"^(?:no,|actually\b|correction\b|sorry, i meant)|\b(?:that's (?:wrong|not right)|scratch that)",
    "instruction": rf"\bfrom now on\b|\bgoing forward\b|{_OPENING}(?:please )?(?:always|never|remember (?:to|that)) ",
    "request": rf"\b(?:can|could|would|will) you\b|\bi need (?:you|help)\b|{_OPENING}(?:please|help|write|show|tell"
    r"|give|make|create|explain|find|fix|add|list|suggest|recommend|remind|send|book|run|summari[sz]e|translate) ",
    "question": r"[?？](?:\s|$)",
    "problem": r"\b(?:error|exception|traceback|crash(?:ed|es)|fail(?:s|ed|ing)|broken|(?:doesn't|not) work(?:ing)?)\b",
    "decision": r"\b(?:decided|settled on|let's (?:go with|use)|(?:we|i) (?:chose|agreed|picked))\b",
    "preference": r"\bi (?:\w+ )?(?:love|like|prefer|hate|enjoy|dislike|can't stand)\b|\bmy favou?rite\b",
    "plan": r"\b(?:i|we)(?:'m|'re| am| are)? (?:plan(?:ning)?|going|hop(?:e|ing)|want|intend) to\b",
}
_INTENT_PATTERNS = {intent: re.compile(pattern) for intent, pattern in _INTENTS.items()}
_LASTING = {"correction": 0.25, "instruction": 0.3, "decision": 0.25, "preference": 0.2, "plan": 0.1, "problem": 0.1}


def parse(episode: Episode) -> Parse:
    passages = [(part.role, text) for part, text in episode.passages() if part.role is not Role.SYSTEM]
    # Where the user spoke, the episode is about what they meant and felt, not about the reply.
    own = [text for role, text in passages if role is Role.USER]
    said = "\n".join(own or [text for _, text in passages])
    lowered = said.lower().replace("’", "'").strip()
    if not lowered:
        return Parse()
    words = _WORD.findall(lowered)
    entities = tuple(find_names("\n".join(text for _, text in passages))[:_MOST_ENTITIES])
    intent = _intent(lowered, words) if own else "response"
    emotion = _emotion(words) if own else ""
    importance = (
        (0.15 if intent == "small_talk" else 0.4 if own else 0.3)
        + _LASTING.get(intent, 0)
        + 0.1 * bool(own and not _LISTS["personal"].isdisjoint(words))
        + 0.2 * bool(own and not _LISTS["weighty"].isdisjoint(words))
        + 0.05 * (bool(entities) + bool(emotion))
        + 0.1 * (episode.outcome is Outcome.FAILURE)
    )
    return Parse(
        intent=intent,
        entities=entities,
        domain=_domain(words),
        emotion=emotion,
        importance=round(min(importance, 1), 2),
    )


def _intent(lowered: str, words: list[str]) -> str:
    if words and len(words) <= 8 and _LISTS["small talk"].issuperset(words):
        return "small_talk"
    return next((intent for intent, pattern in _INTENT_PATTERNS.items() if pattern.search(lowered)), "statement")


def _domain(words: list[str]) -> str:
    votes = Counter(domain for word in words if (domain := _DOMAINS.get(word) or _DOMAINS.get(word.removesuffix("s"))))
    return votes.most_common(1)[0][0] if votes else "general"


def _emotion(words: list[str]) -> str:
    votes = Counter(
        _EMOTIONS[word]
        for at, word in enumerate(words)
        if word in _EMOTIONS and not any(w in ("not", "never", "no") or "n't" in w for w in words[max(0, at - 3) : at])
    )
    return votes.most_common(1)[0][0] if votes else ""
