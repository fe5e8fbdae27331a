"""Who or what a phrase refers to, with pronouns resolved against what was said before."""

from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from remnant_core.derive.rules.grammar.lexicon import RELATIONS, WORDS, Form, singular
from remnant_core.derive.rules.grammar.phrases import bare, is_name, is_vague
from remnant_core.derive.rules.grammar.tokens import Kind, Tokens, lows, spell


class Sort(Enum):
    SELF = auto()
    GROUP = auto()  # the writer and others
    PERSON = auto()
    NAME = auto()  # a person or a thing: the name alone does not tell
    THING = auto()
    UNKNOWN = auto()


class Referent(Struct, frozen=True):
    sort: Sort
    key: str = ""  # a fact's subject
    label: str = ""  # how a sentence names it
    owner: "Referent | None" = None
    noun: tuple[str, ...] = ()  # what it is to its owner: ("older", "sister"), ("work", "email")
    name: str = ""
    owned: bool = False  # by "my", "our" or a possessive, where "the" only suggests an owner
    sole: bool = True  # "my friend" may be someone else each time

    @property
    def speaks(self) -> bool:
        return self.sort in (Sort.SELF, Sort.GROUP)

    @property
    def animate(self) -> bool:
        return self.speaks or self.sort in (Sort.PERSON, Sort.NAME)


NOBODY = Referent(Sort.UNKNOWN)
_KIN = {"mom": "mother", "mum": "mother", "mama": "mother", "dad": "father", "papa": "father", "boss": "manager"}
_TEAMS = {"team", "project", "repo", "codebase", "family"}
_FRESH = {"new", "current", "own", "lovely", "dear", "updated", "actual", "correct", "usual", "whole"}
_OWNERS = ("my", "our", "the", "his", "her")


class Discourse:
    """What a passage has mentioned so far."""

    def __init__(self, writer: Referent, group: Referent) -> None:
        self.writer = writer
        self.group = group
        self.people: list[Referent] = []  # of the last sentence that named any
        self.thing: Referent | None = None
        self.place: Tokens = ()  # what "here" and "there" stand for
        self.sentence_before: Tokens = ()
        self.vacancy = ""  # what has just been changed, with its successor not yet named: "dentist"
        self.surroundings: frozenset[str] = frozenset()  # the words of this sentence and those on either side
        self.topics: list[Tokens] = []  # the last clause's phrases, which "it" or a missing object may stand for
        self.among_people = False  # whether "you" is another person, and not the assistant
        self.known: dict[str, Referent] = {}  # "user's sister" -> Ana

    def resolve(self, phrase: Tokens) -> Referent:
        words = lows(phrase)
        match words:
            case []:
                return NOBODY
            case ["i"] | ["me"]:
                return self.writer
            case ["we"] | ["us"]:
                return self.group
            case [*_, "and", "i"] | ["me", "and", *_]:
                return self.writer
            case ["he" | "she" | "him" | "her" as pronoun]:
                return self._person(pronoun)
            case ["one" | "some" | "half" | "most", "of", *_]:
                return NOBODY
            case ["it"]:
                return self.thing or NOBODY
            case ["my" | "our" | "the" | "this", noun] | ["the", "whole", noun] if noun in _TEAMS:
                return self.group
        if words[0] == "this" and words[1:] and words[-1] in ("app", "service", "library", "package"):
            return self._belonging(self.group, phrase[1:], owned=False)
        if words[-2:] == ["for", "me"] and len(words) > 2:
            return self._belonging(self.writer, [t for t in phrase[:-2] if t.low not in ("the", "best")], owned=True)
        if "'s" in words[1:-1]:
            cut = len(words) - 1 - words[::-1].index("'s")
            return self._belonging(self.resolve(phrase[:cut]), phrase[cut + 1 :], owned=True)
        if words[0] in _OWNERS and len(words) > 1:
            owner = {"my": self.writer, "our": self.group, "the": self.group}.get(words[0]) or self._person(words[0])
            return self._belonging(owner, phrase[1:], owned=words[0] != "the")
        if words[0] in ("a", "an", "some", "another", "one", "half", "most"):
            return NOBODY
        titled = words[0] in WORDS["titles"] and len(phrase) > 1 and is_name(phrase)
        if words[0] in WORDS["women"] | WORDS["men"] and not titled:
            return self._belonging(self.writer, phrase, owned=True)
        if is_name(phrase) and words[0] != "new" and "and" not in words:
            return Referent(Sort.NAME, spell(phrase), spell(phrase), self.group, tuple(words), spell(phrase))
        if (
            phrase[0].plain
            and phrase[0].kind is not Kind.NUMBER
            and (len(phrase) == 1 or not phrase[0].form & Form.GERUND or words[0] in WORDS["common openers"])
        ):
            return self._belonging(self.group, phrase, owned=words[0] == "new")
        return NOBODY

    def _belonging(self, owner: Referent, phrase: Tokens, owned: bool) -> Referent:
        if owner.sort is Sort.UNKNOWN or not phrase or is_vague(phrase):
            return NOBODY
        phrase = [token for token in phrase if token.low not in _FRESH or token is phrase[-1]]
        if len(phrase) > 2 and (
            joint := next((n for n, t in enumerate(phrase) if n and t.low in ("at", "on", "in")), 0)
        ):
            phrase = [*bare(phrase[joint + 1 :]), *(t for t in phrase[:joint] if t.low != "main")]  # "our Acme contact"
        cut = next((at for at in range(1, len(phrase)) if is_name(phrase[at:])), len(phrase))
        kind = singular(phrase[cut - 1].low)
        animate = (kind in RELATIONS or kind in WORDS["pets"]) and not (
            cut > 1 and phrase[cut - 2].low in WORDS["software roles"]
        )
        if not animate:
            cut = len(phrase)
        noun = tuple(_KIN.get(low, low) for low in lows(phrase[:cut]))
        key = f"{owner.key}'s {' '.join(noun)}"
        described = [
            replace(t, text=t.low) if t is phrase[0] and t.text.istitle() and not owned else t for t in phrase[:cut]
        ]
        label = f"{owner.label}'s {spell(described)}" if owned else f"the {spell(described)}"
        found = Referent(Sort.PERSON if animate else Sort.THING, key, label, owner, noun, owned=owned)
        if name := spell(phrase[cut:]):
            self.known[key] = replace(found, key=name, label=name, name=name)
            return self.known[key]
        if animate and not owned and kind not in WORDS["sole relations"] | {"baby"}:
            return NOBODY
        if animate and kind in WORDS["relations"] and "best" not in noun and kind != "parent" and len(noun) == 1:
            return replace(found, sole=False)
        return replace(self.known[key], name="") if key in self.known else found

    def _person(self, pronoun: str) -> Referent:
        """Only where there is one candidate: a wrong guess would put a fact on the wrong person."""
        other = WORDS["women" if pronoun in ("he", "him", "his") else "men"]
        candidates = {person.key: person for person in self.people if not other.intersection(person.noun)}
        return replace(next(iter(candidates.values())), name="") if len(candidates) == 1 else NOBODY

    def mentioned(self, tokens: Tokens) -> list[Referent]:
        """The people of a sentence: each "my sister Ana", and each name that is not a place or a vocative."""
        found, at = [], 0
        while at < len(tokens):
            end = at + 1
            if tokens[at].low in ("my", "our"):
                while (
                    end < len(tokens) and end - at < 4 and tokens[end].plain and not self._is_being(tokens[end - 1].low)
                ):
                    end += 1
                while end < len(tokens) - 1 and tokens[end].low in RELATIONS:
                    end += 1
                if not self._is_being(tokens[end - 1].low):
                    at += 1
                    continue
            elif not tokens[at].capital or tokens[at].kind is not Kind.WORD:
                at += 1
                continue
            while end < len(tokens) and tokens[end].capital:
                end += 1
            before = tokens[at - 1].low if at else ""
            after = tokens[end] if end < len(tokens) else None
            aside = before in ("in", "at", "to", "from", "on", "the", "a", "for", "of", "hey", "hi", "thanks", ",")
            aside = aside and not (
                at > 1 and tokens[at - 2].lemma in ("hear", "talk", "speak", "message", "text", "email")
            )
            aside = aside or (at <= 1 and after is not None and after.low in (",", "!"))
            compound = after is not None and after.plain and not after.form and not tokens[end - 1].capital
            if not compound and not (tokens[at].capital and aside):
                found.append(self.resolve(tokens[at:end]))
            at = end
        return [referent for referent in found if referent.sort in (Sort.PERSON, Sort.NAME)]

    @staticmethod
    def _is_being(noun: str) -> bool:
        return noun in RELATIONS or noun in WORDS["pets"]
