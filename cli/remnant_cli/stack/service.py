"""`remnant up`, from an empty folder to a service that answers."""

import http.client
import os
import secrets
import shlex
from contextlib import closing, suppress
from functools import partial

import msgspec

from remnant_cli.database import with_database
from remnant_cli.environment import own_variables, read_settings
from remnant_cli.stack.child import Command, python_module
from remnant_cli.stack.folder import DataFolder, write_private
from remnant_cli.stack.port import check_port
from remnant_cli.stack.progress import say, step
from remnant_cli.stack.stores import open_stores
from remnant_cli.stack.supervisor import Stopped, Supervisor
from remnant_core.auth.caller import KeyRole
from remnant_core.auth.keys import PREFIX, Keys
from remnant_core.auth.sign_ins import link_to, make_code
from remnant_core.errors import RemnantError, Unauthenticated
from remnant_core.judge.files import is_at_hand, judge_model
from remnant_core.maintenance.model import check_embedding_model
from remnant_core.postgres.database import Database
from remnant_core.settings import Settings

_HOST = "127.0.0.1"
_TENANT = "default"
_WELCOME = """
Remnant is ready at {url}
  Dashboard  {link}
             (signs in once, within an hour; `remnant dashboard` prints a new link)
  API key    {key_file}
  Logs       {logs}

Store a memory, then ask for it:

  KEY=$(cat {key_file})
  curl {url}/api/v1/episodes -H "X-API-Key: $KEY" -H 'Content-Type: application/json' \\
    -d '{{"agent_id": "assistant", "content": "I live in Lisbon."}}'
  curl {url}/api/v1/retrieve -H "X-API-Key: $KEY" -H 'Content-Type: application/json' \\
    -d '{{"agent_id": "assistant", "query": "Where do I live?"}}'

Ctrl-C stops it."""


class _Health(msgspec.Struct):
    redis: str
    qdrant: str
    graph: str
    workers: int


def run_service(folder: DataFolder, settings: Settings, workers: int) -> None:
    with suppress(Stopped), folder.locked(), Supervisor(folder) as supervisor:
        supervisor.stop_on_signals()
        check_port(_HOST, settings.port)
        with open_stores(folder, settings, supervisor, partial(_fetch_model, settings, supervisor)) as stores:
            url = f"http://{_HOST}:{settings.port}"
            address = {"REMNANT_HOST": _HOST, "REMNANT_PORT": str(settings.port), "REMNANT_API_URL": url}
            variables = {"REMNANT_SERVICE_KEY": secrets.token_urlsafe(32), **own_variables(), **stores, **address}
            with step("Starting the API and the workers"):
                with_database(read_settings(variables), partial(_prepare, folder, settings))
                link = with_database(read_settings(variables), partial(_dashboard_link, folder, url))
                folder.publish(variables)
                supervisor.start(_process("api", "api", variables))
                crew = [supervisor.start(_process(f"worker-{n + 1}", "worker", variables)) for n in range(workers)]
                silent = _await_service(supervisor, settings.port, workers)
            for variable in silent:
                say(f"warning: The store at {variable} does not answer. The service is degraded until it does.")
            key_file = shlex.quote(str(folder.api_key))
            print(_WELCOME.format(url=url, link=link, key_file=key_file, logs=folder.logs), flush=True)
            try:
                supervisor.watch()
            except Stopped:
                say("Stopping ...")
                supervisor.stop(crew, settings.drain_seconds)


def _fetch_model(settings: Settings, supervisor: Supervisor) -> None:
    local = [None if settings.embedding_url else settings.embedding_model, settings.reranker_model]
    if names := " and ".join(filter(None, local)):
        with step(f"Getting the model {names}"):
            supervisor.run(Command(name="download", arguments=python_module("remnant_cli.stack.model", "retrieval")))
    if (judge := judge_model(settings)) and not is_at_hand(judge, settings.model_dir):
        try:
            with step(f"Getting the model {judge}"):
                supervisor.run(Command(name="download", arguments=python_module("remnant_cli.stack.model", "judge")))
        except RemnantError as error:
            if settings.judge_model_dir:
                raise
            say(f"warning: {error} Until then the rules work without their judge, and miss most changes of fact.")


async def _prepare(folder: DataFolder, settings: Settings, database: Database) -> None:
    # After the download, so that a misspelt model is never recorded as the one in use.
    await check_embedding_model(database, settings)
    keys, saved = Keys(database), folder.read_key() or ""
    # A revoked key stays revoked. Only a missing one, or one of another database, is replaced.
    if not any(saved.startswith(PREFIX + key.key_id) for key in await keys.list(None)):
        write_private(folder.api_key, f"{await keys.create(_TENANT, KeyRole.ADMIN)}\n".encode())


async def _dashboard_link(folder: DataFolder, url: str, database: Database) -> str:
    try:
        return link_to(url, (await make_code(database, folder.read_key() or "")).secret)
    except Unauthenticated:
        return f"{url}/"  # The folder's key has been revoked, so the dashboard asks for another.


def _process(name: str, command: str, variables: dict[str, str]) -> Command:
    inherited = {key: value for key, value in os.environ.items() if key != "REMNANT_DATA_DIR"}
    # Workers send facts to the API, and those must not travel through the user's proxy.
    direct = ",".join(filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), _HOST]))
    environment = {**inherited, **variables, "no_proxy": direct, "NO_PROXY": direct}
    arguments = python_module("remnant_cli", command)
    return Command(name=name, arguments=arguments, environment=environment, background=command == "worker")


def _health(port: int) -> _Health | None:
    try:
        with closing(http.client.HTTPConnection(_HOST, port, timeout=5)) as connection:
            connection.request("GET", "/health")
            response = connection.getresponse()
            return msgspec.json.decode(response.read(), type=_Health) if response.status == 200 else None
    except (OSError, http.client.HTTPException, msgspec.DecodeError):
        return None


def _await_service(supervisor: Supervisor, port: int, workers: int) -> list[str]:
    """Returns the variables that name a store which does not answer. The service runs without it."""

    def serving() -> _Health | None:
        return health if (health := _health(port)) and health.workers >= workers else None

    health = supervisor.wait_until(serving, "The service")
    states = {"REMNANT_REDIS_URL": health.redis, "REMNANT_QDRANT_URL": health.qdrant, "REMNANT_NEO4J_URL": health.graph}
    return [variable for variable, state in states.items() if state == "down" and variable in own_variables()]
