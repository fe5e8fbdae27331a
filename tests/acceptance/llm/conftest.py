"""One service for the whole package."""

from contextlib import closing

import pytest

from tests.acceptance.llm.steps import until_idle
from tests.support.llm import running_llm
from tests.support.service import Service


@pytest.fixture(scope="package")
def server():
    with running_llm() as server:
        server.formats = ["json_object"]
        yield server


@pytest.fixture(scope="package")
def llm_service(tmp_path_factory, server):
    stray = {"OPENAI_API_KEY": "stray", "OPENAI_ORG_ID": "stray"}
    env = server.env | stray | {"REMNANT_CONSOLIDATE_AFTER_SECONDS": "0.05"}
    with closing(Service(tmp_path_factory.mktemp("up"), env, workers=2)) as service:
        yield service.start()


@pytest.fixture
def llm(server):
    server.reset()
    return server


@pytest.fixture
def api(llm_service, llm):
    with llm_service.client() as client:
        yield client
        until_idle(client)  # or its late calls would be taken for the next test's
