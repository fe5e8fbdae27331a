"""What the dashboard changes, in Chromium, against the real service."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import new_tab, running_chromium
from tests.support.calls import AGENT, contents, listing, write
from tests.support.dashboard import ENTRIES, GHENT, HELD, LISBON, ROWS, tell_of_a_move, tie
from tests.support.llm import running_llm


@pytest.fixture(scope="module")
def browser():
    with running_chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    with new_tab(browser) as tab:
        yield tab


def current_facts(api):
    return sorted(fact["fact"] for fact in listing(api, "/semantic")["memories"])


def test_a_fact_is_archived_restored_reinforced_and_erased(tab, api):
    tell_of_a_move(api)
    tab.sign_in(api).link(GHENT).click()
    (before,) = listing(api, "/semantic")["memories"]
    for verb, done, left in (
        ("Archive", "Archived", []),
        ("Restore", "Restored", [GHENT]),
        ("Reinforce", "Reinforced", [GHENT]),
    ):
        tab.button(verb).click()
        tab.says(done, tab.toast)
        tab.texts(HELD, left)
        assert current_facts(api) == left
    assert listing(api, "/semantic")["memories"][0]["reinforced_at"] > before["reinforced_at"]
    tab.button("Erase").click()
    tab.confirm("Cancel")
    assert current_facts(api) == [GHENT]
    tab.button("Erase").click()
    tab.confirm("Erase")
    tab.texts(ROWS, [LISBON])

    tab.go("Episodes")
    tab.link("I live in Lisbon").click()
    tab.button("Erase").click()
    tab.confirm("Erase")
    tab.says("Erased 1 episode and 1 fact.", tab.toast)
    tab.texts(ENTRIES, ["I moved to Ghent."])
    assert (contents(api), current_facts(api)) == (["I moved to Ghent."], [])


def test_conflicts_are_resolved_either_way(tab, api):
    tie(api, "drinks", "tea", "coffee")
    tie(api, "rows", "alone", "in a crew")
    tab.sign_in(api).go("Conflicts")
    tab.texts("[data-page=conflicts] .tally", "2")
    tab.button("Keep this one", tab.page.locator(".conflict li", has_text="tea")).click()
    tab.confirm("Resolve")
    tab.texts("[data-page=conflicts] .tally", "1")
    expect(tab.page.locator(".conflict")).to_have_count(1)
    tab.button("Keep neither").click()
    tab.confirm("Resolve")
    tab.says("No open conflicts")
    assert current_facts(api) == ["Ana drinks tea."]
    tab.field("Show").select_option("Resolved")
    tab.says("kept", tab.page.locator(".conflict li", has_text="tea"))


def test_users_and_agents_are_erased_once_their_id_is_typed(tab, api):
    for agent in (AGENT, "other"):
        for user in ("ana", "bo", "cy"):
            write(api, f"{agent} {user}", agent_id=agent, user_id=user, extract=False)
    tab.sign_in(api)
    for user, verb, typed, left in (
        (
            "ana",
            "Erase this user from this agent",
            "ana",
            ["other ana", "other bo", "other cy", "quill bo", "quill cy"],
        ),
        ("bo", "Erase this user everywhere", "bo", ["other ana", "other cy", "quill cy"]),
        ("cy", "Erase this agent", AGENT, ["other ana", "other cy"]),
    ):
        tab.open("erase", agent=AGENT, user=user)
        tab.button(verb).click()
        expect(tab.button("Erase")).to_be_disabled()
        tab.page.keyboard.type(typed)
        tab.confirm("Erase")
        tab.says("Erased", tab.field("Receipt"))
        assert contents(api) == left
    tab.says("Every store has carried it out")


def test_the_backlog_follows_failures_retries_and_an_outage(tab, start_service):
    with running_llm() as llm:
        llm.parse = lambda call: "No JSON here."
        once = {"REMNANT_MAX_ATTEMPTS": "1", "REMNANT_RETRY_SECONDS": "3600"}
        service = start_service(llm.env | once | {"REMNANT_CONSOLIDATE_AFTER_SECONDS": "3600"})
        api = service.client_with(service.admin_key)
        write(api, "First.")
        write(api, "Elsewhere.", agent_id="other")
        api.settle()
        tab.url = service.url
        tab.page.goto(re.search(r"Dashboard +(\S+)", service.output())[1])
        tab.page.locator(".sidebar").wait_for()
        tab.open("backlog", agent=AGENT)
        tab.texts("[aria-label=Failed] b", "1")
        write(api, "Second.")
        tab.texts("[aria-label=Failed] b", "2")
        tab.texts("[data-page=backlog] .tally", "2")
        tab.link("episode written").first.click()
        tab.says("parsefailed", tab.dialog("Episode"))
        tab.button("Close").click()

        llm.reset()
        tab.button("Retry").first.click()
        tab.says("1 dead letter will be tried", tab.toast)
        assert api.settle()["failed"] == 2
        tab.page.get_by_label("All agents and users").check()
        tab.says("2 dead letters")
        tab.button("Retry all").click()
        tab.says("2 dead letters will be tried", tab.toast)
        assert api.settle()["failed"] == 0
        assert listing(api, consolidated=True)["total"] == 0
        tab.button("Consolidate now").click()
        tab.says("Consolidated", tab.toast)
        assert listing(api, consolidated=True)["total"] == 2

        tab.page.context.set_offline(True)
        tab.says("does not answer", tab.main.get_by_role("alert"))
        tab.page.context.set_offline(False)
        tab.says("No dead letters")
