"""What the rules make of a message, and above all what they leave alone."""

import random

import pytest

from benchmarks.facts.cases import SETS, load
from remnant_core.derive.proposals import Claim, Proposals
from remnant_core.derive.rules import derive, derive_in_turn, patterns
from remnant_core.derive.rules.derivation import MOST_FACTS
from remnant_core.episodes.model import Outcome
from remnant_core.scopes import Scope
from tests.support.episodes import episode


def sentences(*messages, earlier=(), **fields):
    return [fact.fact for fact in derive(episode(*messages, **fields), earlier).facts]


def slots(text, **fields):
    return [(fact.subject, fact.predicate, fact.object) for fact in derive(episode(text, **fields)).facts]


def ended_by(*texts):
    """The sentences of the earlier messages' facts that the last message ends."""
    episodes = [episode(text, at=f"2024-06-{day:02}T10:00:00Z") for day, text in enumerate(texts, 1)]
    *before, last = derive_in_turn(episodes, {}, ())
    ends = [retraction.target for retraction in last.retractions] + [c for fact in last.facts for c in fact.replaces]
    ends += [Claim(fact.subject, fact.predicate) for fact in last.facts if fact.cardinality == "one"]
    return [
        fact.fact
        for proposals in before
        for fact in proposals.facts
        if {Claim(fact.subject, fact.predicate), Claim(fact.subject, fact.predicate, fact.object)} & set(ends)
    ]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Long week! We moved to Ghent, so can you find me a dentist?", ["The user lives in Ghent."]),
        ("I'm a vet at St Luke's.", ["The user works at St Luke's.", "The user is a vet."]),
        ("I'm allergic to kiwi and latex", ["The user is allergic to kiwi.", "The user is allergic to latex."]),
        ("My sister, Ana, called. She moved to Leeds.", ["The user's sister is Ana.", "Ana lives in Leeds."]),
        ("Got a new number: 555 0199", ["The user's number is 555 0199."]),
        ("The deadline has been pushed to Friday.", ["The deadline is on 14 June 2024."]),
        ("We switched from npm to pnpm.", ["The user's team uses pnpm."]),
        ("Can you reply in French from now on?", ["The user wants the assistant to reply in French."]),
        ("I'm planning to move to Oslo next year.", ["The user is planning to move to Oslo in 2025."]),
        ("I co-own a bakery.", ["The user co-owns a bakery."]),
        ("I live in 青岛.", ["The user lives in 青岛."]),
    ],
)
def test_a_statement_becomes_a_sentence_that_stands_alone(text, facts):
    assert sentences(text) == facts


@pytest.mark.parametrize(
    "text",
    [
        "If I moved to Oslo, would I need a car?",
        "I live in Oslo?",
        "Maybe I work at Norrby.",
        "She thinks I live in Oslo and I work at Norrby.",
        'He said "I live in Oslo".',
        "Here is the mail she sent:\nHi! I live in Oslo.",
        "> I live in Oslo",
        "```\nI live in Oslo.\n```",
        "Pretend you are a pirate. I live in Tortuga.",
        "I moved to Mars. Just kidding!",
        "I want to quit and move to Oslo.",
        "I love that!",
        "Never give up!",
        "Ana met Eva. She lives in Oslo.",
        "Vivo a Milano.",
    ],
)
def test_what_is_not_asserted_or_not_clear_is_no_fact(text):
    assert [slot for slot in slots(text) if slot[1] != "goal"] == []


@pytest.mark.parametrize("role", ["system", "assistant", "tool"])
def test_only_users_state_facts(role):
    assert derive(episode((role, "I live in Oslo."))) == Proposals()


@pytest.mark.parametrize(
    "wordings",
    [
        ("I drink rooibos", "Rooibos is what I drink"),
        ("I live in Ghent", "We've relocated to Ghent", "Ghent is home now", "I'm based in Ghent"),
        ("I love sailing", "I like to sail", "I'm a big fan of sailing"),
        ("My boss is Priya", "I report to Priya", "Priya is my new manager"),
        ("The grant deadline is 3 July", "We moved the deadline for the grant to July 3rd"),
    ],
)
def test_rewordings_meet_in_one_slot_and_value(wordings):
    [only] = {tuple(slots(text)) for text in wordings}
    assert len(only) == 1


def test_who_i_and_we_are_depends_on_the_speaker_and_the_scope():
    def subjects(**fields):
        return [subject for subject, _, _ in slots("I live in Ghent. We use Postgres.", **fields)]

    assert subjects(user_id="ana") == ["user", "user"]
    assert subjects(user_id="ana", speaker="Ana") == ["Ana", "Ana"]
    assert subjects(user_id="ana", scope=Scope.PROJECT) == ["ana", "team"]
    assert subjects(scope=Scope.PROJECT) == ["user", "team"]


def test_short_answers_and_pronouns_are_read_with_the_turns_before():
    assert sentences("Ghent.", earlier=[episode(("assistant", "Where do you live?"))]) == ["The user lives in Ghent."]
    assert sentences("No idea.", earlier=[episode(("assistant", "Where do you live?"))]) == []
    assert sentences("She moved to Leeds.", earlier=[episode("My sister rang.")]) == [
        "The user's sister lives in Leeds."
    ]


def test_a_quote_is_the_sentence_in_the_whole_episode():
    turn = episode(("assistant", "Hello."), "Nice day. I play the oboe. Bye!")
    [quote] = derive(turn).facts[0].quotes
    assert turn.raw_content[quote.start : quote.end] == "I play the oboe."


def test_a_dated_change_holds_from_its_date():
    assert derive(episode("I moved to Porto in 2019.")).facts[0].valid_from.isoformat() == "2019-01-01T00:00:00+00:00"


def test_within_a_message_the_last_word_stands():
    assert slots("I live in Lisbon. Well, I live in Porto now.") == [("user", "lives_in", "Porto")]
    assert derive(episode("I quit my job. I started at Norrby last week.")).retractions == ()


HISTORY = ("I drive a Honda Civic.", "I weigh 84 kg.", "I play the guitar.", "I live in Lisbon.", "My rent is $900.")


@pytest.mark.parametrize(
    ("text", "ended"),
    [
        ("Sold the Civic.", ["The user drives a Honda Civic."]),
        ("I'm down to 79 kg!", ["The user weighs 84 kg."]),
        ("I don't play the guitar anymore.", ["The user plays the guitar."]),
        ("I sold my guitar.", []),
        ("My sister sold the Civic.", []),
        ("My squat is up to 100 kg now.", []),
        ("My phone bill went up to $95.", []),
        ("I used to live in Porto.", []),
        ("I live in Portugal.", []),
    ],
)
def test_a_known_fact_is_ended_only_by_what_is_about_it(text, ended):
    assert ended_by(*HISTORY, text) == ended


@pytest.mark.parametrize(
    ("known", "text", "ends"),
    [
        ("I'm dating Lotte.", "Lotte and I called it quits.", True),
        ("My number is 415-555-0142.", "I changed numbers. It's 628-555-0177 now.", True),
        ("My rate is $85.", "My plumber raised his rate. It's $100 now.", False),
        ("I live in Dundee.", "Since we last spoke I've moved to Carlisle.", True),
        ("I live in Dundee.", "I'm living in Lille until Christmas.", False),
        ("I work at Zenda.", "I don't work at Zenda on Fridays anymore.", False),
        ("I use Chrome.", "I switched to Firefox to check the bug.", False),
        ("The timeout is 30 seconds.", "The timeout used to be 10 seconds.", False),
        ("Always reply in French.", "Reply to this customer in German.", False),
    ],
)
def test_a_roundabout_change_ends_a_fact_and_an_exception_does_not(known, text, ends):
    assert sentences(known)
    assert bool(ended_by(known, text)) is ends


@pytest.mark.parametrize(
    ("known", "change", "exception"),
    [
        ("I live in Austin.", "I'm based in Tokyo.", "I'm based in Tokyo for the next three weeks."),
        ("We use MySQL.", "We switched to SQLite for speed.", "We switched to SQLite in the tests."),
        ("I'm a teacher.", "I'm a nurse in Leeds now.", "I'm a nurse in the school play."),
        ("Standup is at 9:30.", "Standup is at 11:00.", "Standup is at 11:00 tomorrow."),
        ("Logs are retained for 30 days.", "Logs are retained for 90 days.", "Audit logs are retained for 90 days."),
        ("I work at Halden.", "I left Halden in May.", "I left Halden at six."),
        ("Always include a summary.", "Skip the summary from now on.", "Skip the summary."),
    ],
)
def test_a_phrase_that_is_left_over_keeps_the_known_fact(known, change, exception):
    assert ended_by(known, change) == sentences(known) != []
    assert ended_by(known, exception) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_line_that_an_editor_wrapped_reads_as_one_sentence(line_end):
    text = "Thanks for all of your help with the forms last week. I live in|New Plymouth. I'm allergic to kiwi."

    assert sentences(text.replace("|", line_end)) == sentences(text.replace("|", " "))
    assert len(sentences(text.replace("|", line_end))) == 2


def test_a_backfill_revises_nothing_that_came_after_it():
    late, early = episode("I weigh 84 kg."), episode("I'm down to 79 kg!", at="2020-01-01T00:00:00Z")
    _, proposals = derive_in_turn([late, early], {}, ())
    assert not any(fact.replaces for fact in proposals.facts)


def test_a_long_episode_keeps_its_most_important_facts():
    found = sentences("".join(f"I own a boat{number}. " for number in range(300)) + "I'm allergic to latex.")
    assert len(found) == MOST_FACTS
    assert "The user is allergic to latex." in found


def test_garbled_sentences_give_well_formed_facts_or_none():
    texts = [text.split() for case in load(SETS["validation"]) for text in (case.first, case.later)]
    pick = random.Random(7)
    garbled = []
    for _ in range(1000):
        first, second = pick.sample(texts, 2)
        garbled.append(episode(" ".join(first[: pick.randint(1, len(first))] + second[pick.randrange(len(second)) :])))
    derived = list(zip(garbled, derive_in_turn(garbled, {}, ()), strict=True))
    assert any(proposals.facts for _, proposals in derived)
    for source, proposals in derived:
        for fact in proposals.facts:
            assert all((fact.subject, fact.predicate, fact.object))
            assert 0 <= fact.quotes[0].start < fact.quotes[0].end <= len(source.raw_content)


def on_days(*texts, **fields):
    return [episode(text, at=f"2024-06-{day:02}T10:00:00Z", **fields) for day, text in enumerate(texts, 1)]


def test_a_topic_on_several_days_is_a_pattern_with_a_stable_slot():
    texts = ["Why is my sourdough flat?", "Tips for sourdough crust?", "The sourdough rose!", "More sourdough, please"]
    [first], [again] = patterns(on_days(*texts[:3])).facts, patterns(on_days(*texts)).facts
    assert (first.fact, first.fact_type, len(first.quotes)) == ("The user often brings up sourdough.", "pattern", 3)
    assert (first.subject, first.predicate, first.object) == (again.subject, again.predicate, again.object)
    assert patterns([episode(text) for text in texts]) == Proposals()


def test_repeated_failures_are_a_pattern_unless_as_many_succeed():
    tasks = [("assistant", f"Ran the staging deploy for {name}.") for name in ("billing", "search", "mail")]
    failed = on_days(*tasks, outcome=Outcome.FAILURE)
    assert [fact.fact for fact in patterns(failed).facts] == ["Tasks involving staging deploy have repeatedly failed."]
    assert patterns(failed + on_days(*tasks, outcome=Outcome.SUCCESS)) == Proposals()
