"""Intent, entities, domain, emotion and importance with no model."""

import pytest

from remnant_core.derive.rules import parse
from remnant_core.episodes.model import Parse
from remnant_core.text.names import find_names
from tests.support.episodes import episode


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("ok, carry on", "small_talk"),
        ("Where is the station?", "question"),
        ("Could you book a table?", "request"),
        ("From now on, be brief.", "instruction"),
        ("We decided on Postgres.", "decision"),
        ("Actually it was Tuesday.", "correction"),
        ("The build failed again.", "problem"),
        ("I live in Ghent.", "statement"),
    ],
)
def test_intent(text, intent):
    assert parse(episode(text)).intent == intent


def test_the_users_words_decide_and_the_system_prompt_is_ignored():
    turn = episode(
        ("system", "You are Quill, a ferry bot."),
        "I'm worried about my surgery with Dr. Achebe.",
        ("assistant", "Happy to help! So glad you asked."),
    )
    found = parse(turn)
    assert (found.domain, found.emotion, found.entities) == ("health", "anxiety", ("Dr Achebe",))


def test_a_denied_emotion_does_not_count():
    assert parse(episode("I'm not worried.")).emotion == ""


def test_what_lasts_matters_more_than_chat():
    scores = [parse(episode(text)).importance for text in ("thanks!", "It rained.", "I'm allergic to latex.")]
    assert scores == sorted(set(scores))


def test_an_empty_episode_keeps_the_neutral_values():
    assert parse(episode()) == Parse()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Locker 41 holds my skis. Locker 42 holds my tent.", ["Locker 41", "Locker 42"]),
        ("Romana is visiting Romania.", ["Romana", "Romania"]),
        ("Thanks! On Monday I took Teo's iPhone to the Bank of England.", ["Teo", "iPhone", "Bank of England"]),
        ("bike tag ZX-4471", ["ZX-4471"]),
        ("Running is fun.\n```\nclass Foo: Bar\n```", []),
    ],
)
def test_names(text, names):
    assert find_names(text) == names
