"""The tools and resources, driven by the official client."""

import json

import pytest
from mcp import MCPError

from tests.support.calls import JSON, answer, listing, read, settle
from tests.support.mcp import over_http, over_stdio, rpc

HOME = {"subject": "user", "predicate": "lives in", "cardinality": "one"}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("connect", [over_http, over_stdio])
async def test_what_is_remembered_is_recalled_read_and_forgotten(api, connect, mode):
    async with connect(api, mode=mode) as mcp:
        key = (await mcp.call("remember", content="The staging database listens on port 6543."))["id"]
        assert read(api, key)["agent_id"] == "default"
        found = await mcp.call("recall", query="Which port does staging use?")
        assert "port 6543" in found["memory"]
        assert key in [hit["id"] for hit in found["episodes"]]
        assert (await mcp.read(f"remnant://episodes/{key}"))["raw_content"].endswith("6543.")
        assert "contnet" in await mcp.refusal("remember", contnet="Hello.")

        assert (await mcp.call("forget", id=key))["erased_episodes"] == 1
        assert "6543" not in json.dumps(await mcp.call("recall", query="Which port does staging use?"))
        assert "forgotten already" in await mcp.refusal("forget", id=key)
        with pytest.raises(MCPError, match="No episode has that id"):
            await mcp.read(f"remnant://episodes/{key}")


async def test_a_derived_fact_is_explained_and_forgetting_it_names_the_episode_that_still_says_it(api):
    async with over_http(api) as mcp:
        await mcp.call("remember", content="I work at Larkfield Dairy.", occurred_at="2024-01-10")
        said = (await mcp.call("remember", content="I work at Norrby Glass now.", occurred_at="10 June 2024"))["id"]
        api.consolidate("default")
        (fact,) = (await mcp.call("recall", query="Where does the user work?"))["facts"]
        why = await mcp.call("explain", id=fact["id"])
        assert "Norrby Glass" in why["fact"]["fact"]
        assert [source["episode"]["id"] for source in why["sources"]] == [said]
        assert [version["status"] for version in why["history"]] == ["superseded", "active"]
        assert [drawn["id"] for drawn in (await mcp.call("explain", id=said))["facts"]] == [fact["id"]]
        then = await mcp.call("recall", query="Where does the user work?", as_of="2024-03-01")
        assert "Larkfield" in then["facts"][0]["begins"]
        assert (await mcp.call("forget", id=fact["id"]))["still_said_in_episodes"] == [said]


async def test_a_stated_fact_replaces_the_old_one_and_a_tie_is_a_conflict_to_resolve(api):
    async with over_http(api, project_id="atlas", agent_id="a") as a, over_http(api, project_id="atlas") as b:
        await a.call("state_fact", fact="The user lives in Riga.", object="Riga", valid_from="2020-01-01", **HOME)
        move = {"valid_from": "2023-01-01", **HOME}
        basel = await a.call("state_fact", fact="The user lives in Basel.", object="Basel", **move)
        assert [old["fact"] for old in basel["replaces"]] == ["The user lives in Riga."]
        porto = await b.call("state_fact", fact="The user lives in Porto.", object="Porto", **move)

        (conflict,) = (await a.call("list_conflicts"))["conflicts"]
        assert porto["conflict_ids"] == [conflict["conflict_id"]]
        assert (await b.call("list_conflicts"))["total"] == 1
        assert (await a.call("list_conflicts", project_id="other"))["total"] == 0
        await a.call("resolve_conflict", conflict_id=conflict["conflict_id"], winner_id=basel["fact"]["id"])
        assert (await b.call("list_conflicts"))["total"] == 0
        assert [fact["fact"] for fact in (await b.read("remnant://facts"))["facts"]] == ["The user lives in Basel."]
        assert (await b.read(f"remnant://facts/{basel['fact']['id']}"))["object"] == "Basel"


async def test_a_project_is_shared_by_its_agents_unless_a_user_is_named(api):
    async with over_http(api, agent_id="a", project_id="atlas") as mcp:
        await mcp.call("remember", content="Releases are cut on Tuesdays.")
        await mcp.call("remember", content="Releases make me nervous.", user_id="ana")
    async with over_http(api, agent_id="b", project_id="atlas") as mcp:
        memory = (await mcp.call("recall", query="releases"))["memory"]
        assert "Tuesdays" in memory
        assert "nervous" not in memory
        assert "nervous" in (await mcp.call("recall", query="releases", agent_id="a", user_id="ana"))["memory"]
        assert (await mcp.call("recall", query="releases", project_id="other"))["episodes"] == []
        assert [one["content"] for one in (await mcp.read("remnant://episodes"))["episodes"]] == [
            "Releases are cut on Tuesdays."
        ]


async def test_notes_and_task_evidence_are_kept_and_filter_recall(api):
    async with over_http(api) as mcp:
        note = (await mcp.call("remember", content="Rotate the logs weekly.", kind="note", tags=["ops"]))["id"]
        evidence = {"files_changed": ["logs.conf"], "commands_run": ["make check"], "memories_used": [note]}
        task = await mcp.call("remember", content="Set up log rotation.", kind="task", outcome="success", **evidence)
        assert {name: read(api, task["id"])[name] for name in evidence} == evidence
        assert [hit["id"] for hit in (await mcp.call("recall", query="logs", tags=["ops"]))["episodes"]] == [note]


async def test_session_history_is_one_users_and_in_order(api):
    async with over_http(api) as mcp:
        for day, session in ((3, "s1"), (1, "s1"), (2, "s2"), (4, "s1")):
            await mcp.call("remember", content=f"Day {day}.", session_id=session, occurred_at=f"2024-05-0{day}")
        await mcp.call("remember", content="Not this user's.", session_id="s1", user_id="bo")
        history = await mcp.call("session_history", session_id="s1", limit=2)
        assert ([one["content"] for one in history["episodes"]], history["total"]) == (["Day 3.", "Day 4."], 3)
        assert (await mcp.call("session_history"))["total"] == 4


@pytest.mark.parametrize("ids", [{"project_id": "atlas"}, {"user_id": "ana"}, {}], ids=["project", "user", "neither"])
async def test_one_agent_resumes_what_another_hands_off(api, ids):
    async with over_http(api, agent_id="a", **ids) as a, over_http(api, agent_id="b", **ids) as b:
        assert (await b.call("resume"))["handoff"] is None
        await a.call("handoff", summary="The parser is half done.", task_id="parser")
        await a.call("handoff", summary="Index added.", next_steps=["Backfill it"], files_changed=["db.sql"])
        await a.call("handoff", summary="For c alone.", to_agent="c")

        resumed = await b.call("resume")
        assert resumed["handoff"]["content"] == "Index added.\n\nNext steps:\n- Backfill it"
        assert (resumed["handoff"]["from_agent"], resumed["handoff"]["files_changed"]) == ("a", ["db.sql"])
        assert [one["task_id"] for one in resumed["earlier"]] == ["parser"]
        assert (await b.call("resume", task_id="parser"))["handoff"]["content"] == "The parser is half done."
        assert (await b.call("resume", agent_id="c"))["handoff"]["content"] == "For c alone."
        assert (await b.call("resume", project_id="other"))["handoff"] is None
        assert (await b.call("resume", user_id="bo"))["handoff"] is None


async def test_bad_arguments_get_a_message_that_the_model_can_act_on_and_nothing_is_written(api):
    async with over_http(api) as mcp:
        for tool, arguments, message in (
            ("remember", {}, "content is required"),
            ("remember", {"content": " "}, "blank"),
            ("remember", {"content": "x" * 1_100_000}, "limit"),
            ("remember", {"content": "Hi.", "userid": "ana"}, "Did you mean user_id?"),
            ("remember", {"content": "Hi.", "user_id": ""}, "user_id"),
            ("remember", {"content": "Hi.", "scope": "task"}, "needs a task_id"),
            ("remember", {"content": "Hi.", "occurred_at": "03/04/2024"}, "occurred_at"),
            ("state_fact", {"fact": "Hi.", "cardinality": "one"}, "needs a subject"),
            ("handoff", {"summary": "", "next_steps": ["Go"]}, "blank"),
            ("explain", {"id": "the last one"}, "field id"),
            ("read_graph", {}, "graph=true"),
            ("recollect", {}, "recall"),
        ):
            assert message in await mcp.refusal(tool, **arguments)
        with pytest.raises(MCPError, match="remnant://facts"):
            await mcp.read("remnant://facts/12")
    assert listing(api, "/events")["total"] == 0


def test_half_an_emoji_is_cleaned_in_text_and_refused_in_an_id_and_no_content_is_logged(api):
    def remember(**arguments):
        message = json.dumps(rpc("tools/call", name="remember", arguments=arguments))
        return api.post(f"{api.url}/mcp", content=message, headers=JSON)

    key = answer(remember(content="Quokka\x00 🦔 \ud83e"))["result"]["structuredContent"]["id"]
    assert read(api, key)["raw_content"] == "Quokka 🦔 \ufffd"
    assert remember(content="Quokka", user_id="\ud83e").status_code == 400
    assert "error" in api.post(f"{api.url}/mcp", json=rpc("tools/call", name=["Quokka"], arguments="Quokka")).json()
    settle(api)
    assert listing(api)["total"] == 1
    assert "Quokka" not in api.service.logs()


async def test_every_tool_is_described_in_a_schema_without_references_or_unions(api):
    async with over_http(api, graph="true") as mcp:
        tools = await mcp.tools()
        uris = [resource.uri for resource in (await mcp.client.list_resources()).resources]
        templates = (await mcp.client.list_resource_templates()).resource_templates
    assert (uris, len(templates), len(tools)) == (["remnant://facts", "remnant://episodes"], 2, 19)
    assert tools["remember"].input_schema["required"] == ["content"]
    assert tools["recall"].input_schema["required"] == ["query"]
    assert tools["forget"].annotations.destructive_hint
    for tool in tools.values():
        assert tool.description
        assert all("type" in field for field in tool.input_schema["properties"].values()), tool.name
        assert not [word for word in ("$ref", "anyOf", "opaque") if word in json.dumps(tool.input_schema)], tool.name
