"""Parsing and consolidation in LLM form, through a real `remnant up` and a scripted server.

The tests are in llm/, by job. They are collected here because a parallel run gives out whole files, and each file
would start a service of its own.
"""

import pytest

from tests.acceptance.llm.faults import *  # noqa: F403
from tests.acceptance.llm.reading import *  # noqa: F403
from tests.acceptance.llm.steps import until_idle
from tests.acceptance.llm.summaries import *  # noqa: F403
from tests.support.llm import running_llm


@pytest.fixture(scope="module")
def server():
    with running_llm() as server:
        server.formats = ["json_object"]
        yield server


@pytest.fixture(scope="module")
def llm_service(start_module_service, server):
    stray = {"OPENAI_API_KEY": "stray", "OPENAI_ORG_ID": "stray"}
    return start_module_service(server.env | stray | {"REMNANT_CONSOLIDATE_AFTER_SECONDS": "0.05"}, workers=2)


@pytest.fixture
def llm(server):
    server.reset()
    return server


@pytest.fixture
def api(llm_service, llm):
    with llm_service.client() as client:
        yield client
        until_idle(client)  # or its late calls would be taken for the next test's
