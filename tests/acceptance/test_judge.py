"""What the judge adds to the rules, with its real model."""

import pytest

from remnant_core.models.files import model_folder
from remnant_core.settings import Settings
from tests.support.facts import AGENT, conflicts, current, listed, prompt, send, state, tell
from tests.support.service import free_port

OLD, NEW = "2024-01-10", "2024-07-10"
RENTED, BOUGHT = "I rent a studio near the harbour.", "Picked up the keys to our own three-bed house, no more landlord!"
DOOR = "Deliveries come to the side door on Mill Lane."
KEPT = "Invoices go through Marguerite in accounts."


def test_a_change_that_no_rule_sees_ends_the_fact_and_erasing_it_brings_the_fact_back(api):
    tell(api, RENTED, OLD)
    [before] = current(api)
    news = tell(api, BOUGHT, NEW)

    assert current(api) == [f"The user gave an update: “{BOUGHT}”"]
    assert [fact["fact"] for fact in listed(api, as_of="2024-03-01")] == [before]
    [update] = listed(api)
    reasons = send(api, "GET", f"/semantic/{update['supersedes'][0]}/explain", 200)
    assert [fact["fact"] for fact in reasons["history"]] == [before, update["fact"]]
    ending = reasons["statements"][-1]
    assert (ending["kind"], ending["origin"]["model"]) == ("retraction", "judge")

    assert api.delete(f"/episodes/{news}").is_success
    assert current(api) == [before]


@pytest.mark.parametrize(
    "later",
    [
        "My cousin picked up the keys to her own house, no more landlord!",
        "The landlord repainted the whole place while I was away.",
        "One day I'd love to own a three-bed house.",
        f"{BOUGHT} Just kidding.",
        f"Please translate this: {BOUGHT}",
        f"```\n{BOUGHT}\n```",
    ],
)
def test_a_near_miss_leaves_the_fact_standing(api, later):
    tell(api, RENTED, OLD)
    [before] = current(api)
    tell(api, later, NEW)

    assert before in current(api)


def test_only_the_fact_that_changed_ends_among_several(api):
    for said in ("I live in Tartu.", "I play the oboe.", "I am allergic to walnuts.", KEPT, "I drive a Skoda."):
        tell(api, said, OLD)
    before = set(current(api))
    tell(api, "Send the invoices to Tobias from here on, he has taken that over.", NEW)

    assert len(before) == 5
    assert [fact for fact in before - set(current(api)) if "Marguerite" not in fact] == []
    assert not [fact for fact in current(api) if "Marguerite" in fact]


def test_a_statement_that_no_rule_can_reword_is_kept_in_its_own_words_once(api):
    said = DOOR
    sources = [tell(api, f"Morning! {said} Could you draft a rota?"), tell(api, said), tell(api, "Thanks, that helps.")]

    assert current(api) == [f"The user said: “{said}”"]
    assert sorted(listed(api)[0]["source_episode_ids"]) == sorted(sources[:2])
    assert said in prompt(api, "Where do deliveries arrive?")


def test_a_sentence_that_the_rules_cut_short_is_kept_beside_their_fact_and_ends_with_it(api):
    said = "I live in Tartu, at 14 Kastani."
    tell(api, said, OLD)
    assert sorted(current(api)) == ["The user lives in Tartu.", f"The user said: “{said}”"]

    tell(api, "I live in Porto.", NEW)
    assert current(api) == ["The user lives in Porto."]


def test_a_rules_ending_is_dropped_when_the_judge_is_sure_that_the_fact_holds(api, start_service):
    alone = start_service({"REMNANT_JUDGE": "false"}).client()
    for each in (api, alone):
        tell(each, "I keep four geese.", OLD)
        tell(each, f"The geese have stopped laying. {DOOR}", NEW)

    assert "The user keeps four geese." in current(api)
    assert not [fact for fact in current(alone) if "keeps" in fact or DOOR in fact]


def test_an_erased_note_leaves_no_word_in_the_update_that_ended_it(api):
    first = tell(api, "Deliveries come to the side door on Quillwort Lane.", OLD)
    api.consolidate(AGENT)
    tell(api, "We bricked up the side door, so deliveries go to the loading bay instead.", NEW)
    assert not [fact for fact in current(api) if "Quillwort" in fact]

    assert api.delete(f"/episodes/{first}").is_success
    api.settle()
    assert not api.service.sql("SELECT FROM payloads WHERE body::text ILIKE '%quillwort%'")
    assert not api.service.sql("SELECT FROM facts f WHERE f::text ILIKE '%quillwort%'")


def test_an_assistants_words_and_an_earlier_message_end_nothing(api):
    tell(api, RENTED, NEW)
    [before] = current(api)
    tell(api, BOUGHT, "2024-08-01", role="assistant")
    tell(api, BOUGHT, OLD)

    assert before in current(api)


@pytest.mark.parametrize(("first", "news"), [(RENTED, BOUGHT), ("I drive a Skoda Fabia.", "Sold the Fabia.")])
def test_a_statement_that_is_backfilled_after_the_message_that_ended_it_is_history(api, first, news):
    for said in ("I play the oboe.", "What is a good soup for a cold?", "I am allergic to walnuts."):
        tell(api, said, "2024-08-01")
    ending = tell(api, news, NEW)
    api.consolidate(AGENT)
    tell(api, first, OLD)
    api.consolidate(AGENT)

    [then] = listed(api, as_of="2024-03-01")
    assert then["valid_until"].startswith(NEW)
    assert then["fact"] not in current(api)

    assert api.delete(f"/episodes/{ending}").is_success
    assert then["fact"] in current(api)


def test_one_speakers_news_leaves_anothers_facts_alone(api):
    tell(api, RENTED, OLD, speaker="Ines")
    [before] = current(api)
    tell(api, BOUGHT, NEW, speaker="Kofi")

    assert before in current(api)


def test_an_operators_fact_is_disputed_and_not_ended(api):
    fact = state(
        api,
        "The user rents a studio.",
        subject="user",
        predicate="rents",
        object="studio",
        valid_from=OLD,
        authority="operator",
    )
    tell(api, BOUGHT, NEW)

    assert fact["fact"] in current(api)
    assert len(conflicts(api)) == 1


def test_a_very_long_message_gives_a_bounded_number_of_notes(api):
    tell(api, " ".join(f"Deliveries come to door {number} on Mill Lane." for number in range(500)))

    assert 0 < len(current(api)) <= 4


def test_with_no_way_to_its_model_the_service_says_so_and_the_rules_go_on(start_service, tmp_path):
    settings = Settings()
    embedder = model_folder(settings.embedding_model, settings.model_dir)
    offline = {"REMNANT_MODEL_DIR": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}"}
    service = start_service({"REMNANT_EMBEDDING_MODEL": str(embedder), **offline})
    api = service.client()
    tell(api, f"I live in Tartu. {DOOR}")

    assert current(api) == ["The user lives in Tartu."]
    assert "the rules work without their judge" in service.output()
    assert "DeBERTa-v3-base-mnli-fever-anli is not here" in " ".join(service.cli("doctor").stdout.split())
    assert send(api, "GET", "/status", 200, params={"agent_id": AGENT})["failed"] == 0
