"""Random writes, backfills, supersessions, erasures and rebuilds, against a model small enough to trust."""

from collections import namedtuple
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from remnant_core.auth.keys import Keys
from remnant_core.log.replay import replay_stream
from remnant_core.scopes import Address, Scope
from tests.support.facts import listed, say, send
from tests.support.postgres import on_database

DAYS = range(8)
Stated = namedtuple("Stated", "day town episode")
Ended = namedtuple("Ended", "day targets episode")


def moment(day):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=day)


def expected_town(stated, ended, on_day):
    """Walk the days. The last word of a day stands, and an ending applies to the stay that it named."""
    stay = []
    for day in range(on_day + 1):
        if any(end.day == day and end.targets & {said.episode for said in stay} for end in ended):
            stay = []
        for said in stated:
            overruled = any(said.episode in end.targets and end.day <= day for end in ended)
            if said.day == day and not overruled:
                stay = [*stay, said] if stay and stay[0].town == said.town else [said]
    return stay[0].town if stay else None


def holds(fact, when):
    until = fact["valid_until"] and datetime.fromisoformat(fact["valid_until"])
    return datetime.fromisoformat(fact["valid_from"]) <= when and (not until or when < until)


class Memory(RuleBasedStateMachine):
    def __init__(self, api):
        super().__init__()
        self.api, self.agent = api, uuid4().hex
        self.stated, self.ended = [], []

    def history(self):
        return listed(self.api, agent_id=self.agent, mode="history")

    def stays(self):
        return [fact for fact in self.history() if fact["predicate"] == "lives_in"]

    def state(self, sentence, day, **fields):
        episode = say(self.api, sentence, agent_id=self.agent, occurred_at=moment(day).isoformat())
        body = {"agent_id": self.agent, "fact": sentence, "source_episode_ids": [episode], **fields}
        self.api.post("/semantic", json=body).raise_for_status()
        return episode

    def forget(self, episodes):
        self.stated = [said for said in self.stated if said.episode not in episodes]
        self.ended = [end for end in self.ended if end.episode not in episodes]

    @rule(moves=st.lists(st.tuples(st.sampled_from(DAYS), st.sampled_from("ABC")), min_size=1, max_size=3))
    def write_or_backfill(self, moves):
        for day, town in moves:
            slot = {"subject": "user", "predicate": "lives_in", "object": town, "cardinality": "one"}
            self.stated.append(Stated(day, town, self.state(f"Lives in {town}.", day, **slot)))

    @precondition(lambda self: self.stated)
    @rule(pick=st.integers(0, 20), day=st.sampled_from(DAYS))
    def supersede(self, pick, day):
        stays = self.stays()
        target = stays[pick % len(stays)]
        episode = self.state(f"Went to sea, {uuid4().hex}.", day, supersedes=[target["semantic_id"]])
        self.ended.append(Ended(day, set(target["source_episode_ids"]), episode))

    @precondition(lambda self: self.stated)
    @rule(pick=st.integers(0, 20))
    def erase_episode(self, pick):
        episodes = [step.episode for step in self.stated + self.ended]
        episode = episodes[pick % len(episodes)]
        survivors = [fact for fact in self.history() if set(fact["source_episode_ids"]) - {episode}]
        send(self.api, "DELETE", f"/episodes/{episode}", 200)
        self.forget({episode})
        for fact in survivors:
            send(self.api, "GET", f"/semantic/{fact['semantic_id']}", 200)

    @precondition(lambda self: self.stated)
    @rule(pick=st.integers(0, 20))
    def erase_fact(self, pick):
        facts = self.history()
        fact = facts[pick % len(facts)]
        send(self.api, "DELETE", f"/semantic/{fact['semantic_id']}", 200)
        self.forget(set(fact["source_episode_ids"]))
        send(self.api, "GET", f"/semantic/{fact['semantic_id']}", 404)

    @rule()
    def rebuild(self):
        async def replay(database):
            tenant = (await Keys(database).authenticate(self.api.key)).tenant
            await replay_stream(database, tenant, tenant.stream_id(Address(agent_id=self.agent), Scope.USER))

        def everything():
            return self.history(), send(self.api, "GET", "/conflicts", 200, params={"agent_id": self.agent})

        live = everything()
        on_database(self.api.service.database_url, replay)
        assert everything() == live

    @invariant()
    def the_slot_holds_the_one_value_that_the_model_gives(self):
        stays = self.stays()
        for day in DAYS:
            expected = expected_town(self.stated, self.ended, day)
            assert [fact["object"] for fact in stays if holds(fact, moment(day))] == ([expected] if expected else [])
        evidence = [episode for fact in stays for episode in fact["source_episode_ids"]]
        assert sorted(evidence) == sorted(said.episode for said in self.stated)

    def teardown(self):
        self.rebuild()


def test_the_service_agrees_with_the_model(api):
    options = settings(
        max_examples=10,
        stateful_step_count=14,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],  # shrinking over HTTP would take minutes
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Memory(api), settings=options)
