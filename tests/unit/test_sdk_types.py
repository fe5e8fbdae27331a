"""The SDK shares no code with the service, so this is what keeps their field names the same."""

import msgspec
import pytest

from remnant import types
from remnant_core.agents.read import Agent
from remnant_core.episodes.model import Episode
from remnant_core.episodes.requests import EpisodeQuery, NewEpisode
from remnant_core.facts.conflicts import ConflictView
from remnant_core.facts.requests import FactQuery, NewFact
from remnant_core.graph.requests import GraphQuery, Node
from remnant_core.retrieval.requests import EpisodeHit, FactHit, Retrieval, RetrieveRequest
from remnant_core.work.status import WorkStatus
from remnant_core.work.triage import DeadLetter, Retry


def names(struct):
    return {field.encode_name for field in msgspec.structs.fields(struct)}


@pytest.mark.parametrize(
    ("sent", "taken"),
    [
        (types.NewEpisode, NewEpisode),
        (types.EpisodeFilters, EpisodeQuery),
        (types.DeadLetterFilters, Retry),
        (types.NewFact, NewFact),
        (types.FactFilters, FactQuery),
        (types.GraphOptions, GraphQuery),
        (types.RetrievalOptions, RetrieveRequest),
    ],
)
def test_the_service_takes_every_field_that_the_sdk_offers(sent, taken):
    assert sent.__annotations__.keys() <= names(taken)


@pytest.mark.parametrize(
    ("read", "given"),
    [
        (types.Agent, Agent),
        (types.Conflict, ConflictView),
        (types.DeadLetter, DeadLetter),
        (types.Episode, Episode),
        (types.EpisodeHit, EpisodeHit),
        (types.FactHit, FactHit),
        (types.Node, Node),
        (types.Retrieval, Retrieval),
        (types.Status, WorkStatus),
    ],
)
def test_no_default_in_an_answer_hides_a_field_that_the_service_never_gives(read, given):
    assert names(read) <= names(given)
