"""What each page of the dashboard shows, in Chromium, against the real service."""

import time
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import Error, expect

from tests.support.browser import new_tab, running_chromium
from tests.support.calls import AGENT, answer, listing, post, retrieve, write
from tests.support.dashboard import ANA, ENTRIES, GHENT, HELD, LISBON, ROWS, tell_of_a_move, tie
from tests.support.service import eventually


@pytest.fixture(scope="module")
def browser():
    with running_chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser):
    with new_tab(browser) as tab:
        yield tab


@pytest.fixture(scope="module")
def moved(service):
    """A tenant that tests only read."""
    api = service.client()
    write(api, "Ready.", agent_id="older")
    write(api, "Bo sails in Bergen.", user_id="bo", extract=False)
    write(api, "The office closes at six.", user_id="bo", scope="agent", extract=False)
    tie(api, "drinks", "tea", "coffee", fact_type="preference")
    tell_of_a_move(api)
    return api


def test_a_link_signs_in_once_and_no_key_is_kept_or_put_in_an_address(tab, api):
    link = api.service.cli("dashboard", env={"REMNANT_API_KEY": api.key}).stdout.strip()
    tab.page.goto(link)
    tab.says("No memories yet")
    assert "code" not in tab.page.url
    write(api, "Hello.")
    tab.button("Look again").click()
    tab.says("No facts yet")
    tab.page.goto(link)
    tab.says("signed in as before", tab.toast)

    token = tab.page.evaluate("localStorage.getItem('remnant.token')")
    tab.button("Sign out").click()
    tab.says("remnant dashboard")
    signed_out = api.service.client_with(token)
    eventually(lambda: signed_out.get("/agents").status_code == 401)
    tab.page.goto(link)
    tab.says("That link has been used")
    for key, outcome in (("ключ", "neither an API key"), ("rem_sk_0", "unknown or revoked"), (api.key, "No facts yet")):
        tab.field("API key").fill(f" {key} ")
        tab.page.keyboard.press("Enter")
        tab.says(outcome)
    assert api.key not in tab.page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie])")
    assert [url for url in tab.urls if "rem_" in url.partition("#")[0] or not url.startswith(api.url)] == []

    api.service.sql("UPDATE api_keys SET revoked_at = now() WHERE starts_with($1, 'rem_sk_' || key_id)", api.key)
    time.sleep(1)  # the longest that a revoked key is honoured
    tab.link("Episodes", tab.page.locator(".sidebar")).click()
    tab.says("its key was revoked")


def test_the_keyboard_alone_picks_an_agent_and_user_and_reaches_the_evidence(tab, moved):
    keys, focused = tab.sign_in(moved).page.keyboard, tab.page.locator(":focus")
    tab.texts(".chooser b", [AGENT, "All users"])
    for chooser, typed, chosen in ((0, "OLD", ["older", "default"]), (0, AGENT, [AGENT, "All users"])):
        tab.page.locator(".chooser").nth(chooser).press("Enter")
        keys.type(typed)
        keys.press("Enter")
        tab.texts(".chooser b", chosen)
    tab.page.locator(".chooser").last.press("Enter")
    tab.texts(".option b", ["All users", "ana", "bo"])
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        keys.press(key)
    tab.texts(".chooser b", [AGENT, "ana"])

    tab.field("As of").press("Home")
    tab.texts(HELD, [])
    for key in ("Tab", "Enter"):
        keys.press(key)
    tab.says("I live in Lisbon.", tab.dialog("Fact").locator("mark"))
    keys.press("Escape")
    expect(focused).to_have_text(LISBON)
    keys.press("/")
    expect(tab.field("Query")).to_be_focused()


def test_the_theme_follows_the_system_until_it_is_switched(tab, moved):
    def background():
        return tab.page.evaluate("getComputedStyle(document.body).backgroundColor")

    tab.sign_in(moved)
    light = background()
    tab.page.emulate_media(color_scheme="dark")
    assert background() != light
    tab.button("Switch between light and dark").click()
    tab.page.reload()
    tab.says(GHENT)
    assert background() == light


def test_facts_are_bars_and_the_slider_agrees_with_the_api(tab, moved):
    tab.sign_in(moved).texts(ROWS, [LISBON, GHENT, "Ana drinks tea.", "Ana drinks coffee."])
    tab.texts(HELD, [GHENT, "Ana drinks coffee."])
    tab.says("since 1 Jan 2024")
    earlier, later = (tab.page.locator(".bar").nth(n).bounding_box() for n in (0, 1))
    assert earlier["x"] + earlier["width"] == pytest.approx(later["x"], abs=1)

    slider = tab.field("As of").bounding_box()
    tab.page.mouse.click(earlier["x"] + earlier["width"] * 0.8, slider["y"] + slider["height"] / 2)
    tab.texts(HELD, [LISBON, "Ana drinks coffee."])
    tab.field("Only facts that held then").check()
    for date in ("2024-08-01", "2024-01-01", "2023-12-31"):
        tab.field("As-of date").fill(date)
        tab.texts(
            ROWS,
            [fact["fact"] for fact in listing(moved, "/semantic", as_of=date)["memories"]][
                :: 1 if date > "2024-02" else -1
            ],
        )
    tab.page.reload()
    tab.says("1 of 4 facts held on 31 Dec 2023")
    tab.button("Now").click()
    tab.field("Span").select_option("A week")
    tab.field("Type").select_option("factual")
    tab.texts(ROWS, [GHENT])
    tab.field("As believed on").fill("2024-09-01")
    tab.says("No fact matches")


def test_a_fact_leads_to_its_history_its_episode_and_its_session(tab, moved):
    tab.sign_in(moved).link(GHENT).click()
    tab.says("Stated by rules", tab.dialog("Fact"))
    tab.link(LISBON, tab.dialog("Fact")).click()
    tab.texts(".drawer .lead", LISBON)
    tab.page.go_back()
    tab.link("I moved to Ghent.", tab.dialog("Fact")).click()
    tab.says("1 Aug 2024, 00:30 UTC+02:00", tab.dialog("Episode"))
    tab.says(GHENT, tab.dialog("Episode"))
    tab.link("Show the session", tab.dialog("Episode")).click()
    tab.texts(ENTRIES, ["I moved to Ghent."])


def test_search_shows_the_prompt_and_why_each_hit_ranked(tab, moved):
    tab.sign_in(moved).open("search", agent=AGENT, user="ana")
    tab.field("Query").fill("Where do I live?")
    tab.page.keyboard.press("Enter")
    found = retrieve(moved, "Where do I live?", explain=True, **ANA)
    tab.button("Copy").click()
    tab.says("Copied", tab.toast)
    assert tab.page.evaluate("navigator.clipboard.readText()") == found["injection_prompt"]
    tab.says(found["injection_prompt"])
    tab.texts("[aria-label=Episodes] .hit a", [hit["episode"]["raw_content"] for hit in found["episodes"]])
    tab.says("since superseded", tab.page.locator("[aria-label=Episodes] .hit", has_text="Lisbon"))
    best = found["semantic_memories"][0]
    tab.says(f"dense+{best['explain']['contributions']['dense']:.2f}", tab.page.locator(".hit").first)

    tab.page.get_by_text("Options").click()
    tab.field("As of").fill("2023-06-01")
    tab.button("Search").click()
    tab.texts("[aria-label=Facts] .hit a", [LISBON])
    tab.page.go_back()
    tab.says(GHENT, tab.page.locator(".prompt"))
    tab.open("search", agent="nobody", q="Anything?")
    tab.says("Nothing found")


def test_the_graph_is_drawn_and_can_be_walked(tab, moved):
    tab.sign_in(moved).open("graph", agent=AGENT, user="ana")
    graph, panel = listing(moved, f"/graph/{AGENT}", **ANA), tab.page.get_by_role("region", name="Nodes")
    expect(tab.page.locator(".node")).to_have_count(len(graph["nodes"]))
    expect(tab.page.locator(".canvas line")).to_have_count(len(graph["edges"]))
    ghent = next(node["id"] for node in graph["nodes"] if node["label"] == "Ghent")
    mark = tab.page.locator(f"[data-id='{ghent}'] .mark")
    place = mark.bounding_box()
    for move in (tab.button("Zoom out").click, lambda: tab.page.locator(".canvas > svg").press("ArrowLeft")):
        move()
        assert mark.bounding_box() != place
        tab.button("Fit").click()
        assert mark.bounding_box() == place
    mark.click()
    tab.link("Walk from here").click()
    tab.field("Distance").select_option("1 hop")
    expect(tab.page.locator(".node")).to_have_count(3)
    panel.get_by_role("button", name=GHENT).click()
    tab.button("Open").click()
    tab.link("Show in graph", tab.dialog("Fact")).click()
    tab.says(LISBON, panel)
    tab.open("graph", agent="nobody")
    tab.says("No agent has that id")


def test_long_listings_are_paged_and_filtered(tab, api):
    start = datetime(2024, 1, 1, tzinfo=UTC)
    turns = [{"content": f"Turn {n}", "occurred_at": str(start + timedelta(hours=n))} for n in range(120)]
    turns[30] |= {"kind": "task", "tags": ["ops"], "outcome": "failure"}
    answer(post(api, "/episodes/batch", episodes=[{"agent_id": AGENT, "extract": False, **t} for t in turns]), 201)
    answer(post(api, "/semantic/batch", memories=[{"agent_id": AGENT, "fact": f"Box {n}."} for n in range(110)]), 201)
    tab.sign_in(api).button("Show more (10 left)").click()
    expect(tab.page.locator(ROWS)).to_have_count(110)
    tab.field("Filter").fill("box 107")
    tab.texts(ROWS, ["Box 107."])

    tab.go("Episodes")
    tab.button("Next").first.click()
    tab.texts(ENTRIES, [f"Turn {n}" for n in range(69, 19, -1)])
    tab.open("episodes", agent=AGENT, page=99)
    tab.texts(ENTRIES, [f"Turn {n}" for n in range(19, -1, -1)])
    tab.field("Order").select_option("Oldest first")
    for label in ("From", "To"):
        tab.field(label).fill("2024-01-02")
    tab.texts(ENTRIES, [f"Turn {n}" for n in range(24, 48)])
    for label, value in (("Kind", "task"), ("Tag", "ops")):
        tab.field(label).fill(value)
        tab.page.keyboard.press("Enter")
    tab.texts(ENTRIES, ["Turn 30"])
    tab.field("Outcome").select_option("success")
    tab.link("Clear the filters").click()
    tab.says("120 episodes")


def test_a_key_is_offered_only_what_it_may_do(tab, moved):
    tab.sign_in(moved.with_key("read", require_user=True)).link(GHENT).click()
    tab.says("This key can only read", tab.dialog("Fact"))
    tab.texts(".drawer .region button", [])
    for name, says in (("conflicts", "can only read"), ("backlog", "No dead letters"), ("erase", "needs an admin key")):
        tab.open(name, agent=AGENT, user="ana")
        tab.says(says)
        tab.texts("main button", [])
    tab.open("search", agent=AGENT, user="", q="Who sails?")
    tab.says("Bo sails in Bergen.")

    tab.sign_in(moved.with_key("admin", **ANA)).open("search", agent=AGENT, user="bo", q="Who sails? The office?")
    tab.link("The office closes").click()
    tab.says("Others share this memory", tab.dialog("Episode"))
    expect(tab.main).not_to_contain_text("Bergen")
    tab.open("erase")
    tab.texts(".choice h2", ["Erase this user from this agent", "Erase this user everywhere"])
    expect(tab.page.locator(".chooser", has_text="ana")).to_be_disabled()


def test_stored_markup_is_shown_as_text_on_every_page(tab, api):
    text = "<script>window.ran=1</script><img src=x onerror=window.ran=1>\"'&amp;#?/é"
    who = {"agent_id": text, "user_id": text}
    notes = {"speaker": text, "session_id": text, "kind": text, "title": text, "tags": [text], "source": text}
    evidence = {"files_changed": [text], "commands_run": [text], "metadata": {text: 1}}
    episode_id = write(api, text, extract=False, **who, **notes, **evidence)
    fact, _ = tie(api, text, text, "other", source_episode_ids=[episode_id], **who)
    api.settle()
    tab.sign_in(api)

    def shown_as_text(within):
        tab.says(text, within)
        assert tab.page.evaluate("[window.ran, document.querySelectorAll('body script, [onerror]').length]") == [
            None,
            0,
        ]

    for name in ("facts", "search", "episodes", "conflicts", "graph", "erase"):
        tab.open(name, q=text)
        shown_as_text(tab.main)
    for chooser in tab.page.locator(".chooser").all():
        chooser.click()
        shown_as_text(tab.page.locator(".picker"))
        tab.page.keyboard.press("Escape")
    for target in ({"fact": fact["semantic_id"]}, {"episode": episode_id}):
        tab.open("backlog", **target)
        tab.button("Erase").click()
        shown_as_text(tab.page.locator(".drawer"))
        shown_as_text(tab.page.locator(".confirm"))
        tab.confirm("Cancel")
    with pytest.raises(Error, match="TrustedHTML"):
        tab.page.evaluate("document.body.innerHTML = '<b>'")
    tab.faults.clear()
