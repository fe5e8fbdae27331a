"""The knowledge graph, through the reference server's nine tools and the routes of the same names."""

from tests.support.calls import AGENT, answer, listing, post, refusal, retrieve
from tests.support.mcp import over_http

ANA = {"name": "Ana_Ruiz", "entityType": "person", "observations": ["Speaks Catalan", "Rows on Sundays"]}
HOLM = {"name": "Holm Clinic", "entityType": "organization", "observations": []}
TEO = {"name": "特奥", "entityType": "", "observations": ['Can\'t stand coriander; "100%" sure']}
WORKS = {"from": "Ana_Ruiz", "to": "Holm Clinic", "relationType": "works_at"}
KNOWS = {"from": "特奥", "to": "Ana_Ruiz", "relationType": "以...闻名"}


def call(api, name, **arguments):
    return answer(post(api, f"/knowledge/{name}", agent_id=AGENT, **arguments))


def refused(api, name, status, **arguments):
    return refusal(post(api, f"/knowledge/{name}", agent_id=AGENT, **arguments), status)


def furnish(api):
    call(api, "create_entities", entities=[ANA, HOLM, TEO])
    call(api, "create_relations", relations=[WORKS, KNOWS])


async def test_the_nine_tools_take_and_give_the_reference_servers_shapes(api):
    async with over_http(api, agent_id=AGENT, graph="true") as mcp:
        assert await mcp.call("create_entities", entities=[ANA, HOLM, TEO, ANA]) == {"entities": [ANA, HOLM, TEO]}
        assert await mcp.call("create_entities", entities=[{**ANA, "entityType": "robot"}]) == {"entities": []}
        assert await mcp.call("create_relations", relations=[WORKS, KNOWS, WORKS]) == {"relations": [WORKS, KNOWS]}
        assert await mcp.call("create_relations", relations=[WORKS]) == {"relations": []}
        whole = {"entities": [ANA, HOLM, TEO], "relations": [WORKS, KNOWS]}
        assert await mcp.call("read_graph") == call(api, "read_graph") == whole
        assert await mcp.call("open_nodes", names=["Holm Clinic", "Bo"]) == {"entities": [HOLM], "relations": [WORKS]}
        assert await mcp.call("search_nodes", query="CORIAND") == {"entities": [TEO], "relations": [KNOWS]}

        more = [{"entityName": "Ana_Ruiz", "contents": ["Speaks Catalan", "Is a vet"]}]
        added = await mcp.call("add_observations", observations=more)
        assert added == {"results": [{"entityName": "Ana_Ruiz", "addedObservations": ["Is a vet"]}]}
        gone = [{"entityName": "Ana_Ruiz", "observations": ["Rows on Sundays", "Flies"]}]
        deleted = await mcp.call("delete_observations", deletions=gone)
        assert deleted == {"success": True, "message": "Deleted 1 of 2 observations. The others were not found."}
        await mcp.call("delete_relations", relations=[WORKS])
        await mcp.call("delete_entities", entityNames=["特奥"])
        left = [{**ANA, "observations": ["Speaks Catalan", "Is a vet"]}, HOLM]
        assert await mcp.call("read_graph") == {"entities": left, "relations": []}

        shapes = {name: list(tool.input_schema["properties"]) for name, tool in (await mcp.tools()).items()}
    assert (shapes["read_graph"], shapes["delete_entities"], shapes["open_nodes"]) == ([], ["entityNames"], ["names"])


def test_the_graph_is_facts_that_are_recalled_keep_their_history_and_can_be_erased(api):
    furnish(api)
    assert "Ana_Ruiz works at Holm Clinic" in retrieve(api, "Where does Ana work?")["injection_prompt"]
    call(api, "delete_entities", entityNames=["Ana_Ruiz"])
    assert "Catalan" not in retrieve(api, "Does Ana speak Catalan?")["injection_prompt"]
    assert "Ana_Ruiz: Speaks Catalan" in [
        fact["fact"] for fact in listing(api, "/semantic", mode="history")["memories"]
    ]

    again = {**ANA, "observations": ["Rows on Sundays"]}
    call(api, "create_entities", entities=[again])
    assert call(api, "open_nodes", names=["Ana_Ruiz"]) == {"entities": [again], "relations": []}
    answer(post(api, "/erase", agent_id=AGENT), 202)
    assert call(api, "read_graph") == {"entities": [], "relations": []}


def test_names_match_as_slots_do_and_a_search_takes_its_words_in_any_order(api):
    furnish(api)
    added = call(api, "add_observations", observations=[{"entityName": "the holm clinic", "contents": ["Opens at 8"]}])
    assert added["results"][0]["entityName"] == "Holm Clinic"
    near = [{"name": name, "entityType": "language", "observations": []} for name in ("C", "C++", "C#", "c")]
    assert call(api, "create_entities", entities=near)["entities"] == near[:3]
    assert call(api, "search_nodes", query="sundays person")["entities"] == [ANA]
    assert call(api, "search_nodes", query="sundays organization")["entities"] == []


def test_each_scope_has_a_graph_of_its_own_and_other_facts_are_in_none(api):
    furnish(api)
    answer(post(api, "/semantic", agent_id=AGENT, fact="Bo rows.", subject="Bo", predicate="does", object="row"), 201)
    assert len(call(api, "read_graph")["entities"]) == 3
    for other in ({"user_id": "bo"}, {"scope": "project"}, {"scope": "session", "session_id": "s1"}):
        assert call(api, "read_graph", **other) == {"entities": [], "relations": []}


def test_a_refused_call_writes_nothing(api):
    furnish(api)
    before = listing(api, "/events")["total"]
    good, unknown = {"entityName": "Ana_Ruiz", "contents": ["Sings"]}, {"entityName": "Bo", "contents": ["Sings"]}
    assert "observations[1].entityName" in refused(api, "add_observations", 404, observations=[good, unknown])
    assert "relations[0].to" in refused(api, "create_relations", 404, relations=[{**WORKS, "to": "Bo"}])
    assert "blank" in refused(api, "create_relations", 400, relations=[{**WORKS, "relationType": " "}])
    new = {"name": "Bo", "entityType": "person"}
    assert "blank" in refused(api, "create_entities", 400, entities=[new, {**new, "name": " "}])
    assert "2000" in refused(api, "create_entities", 400, entities=[{**new, "observations": ["x" * 2001]}])
    many = [{**new, "name": f"n{n}", "observations": [str(m) for m in range(500)]} for n in range(5)]
    assert "Split it" in refused(api, "create_entities", 413, entities=many)
    assert listing(api, "/events")["total"] == before
