"""A Postgres of the tests' own, started as `remnant up` starts it."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from uuid import uuid4

from remnant_cli.stack.folder import DataFolder
from remnant_cli.stack.postgres import Postgres
from remnant_cli.stack.supervisor import Supervisor
from remnant_core.postgres.database import Database
from remnant_core.postgres.migrate import migrate
from remnant_core.settings import Settings


def on_database(url, work):
    """Run `work(database)` to its end. It gets a thread, so that async tests can call this too."""

    async def run():
        database = await Database.open(url)
        try:
            return await work(database)
        finally:
            await database.close()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run()).result()


class PostgresServer:
    def __init__(self, url):
        self._url = url
        self._template = None

    def new_database(self, migrated=True):
        """The URL of a new database."""
        if migrated and self._template is None:
            self._template = self._create("template0")
            on_database(self._url_of(self._template), migrate)
        return self._url_of(self._create(self._template if migrated else "template0"))

    def _create(self, template):
        name = f"test_{uuid4().hex}"
        on_database(self._url, lambda database: database.execute(f"CREATE DATABASE {name} TEMPLATE {template}"))
        return name

    def _url_of(self, name):
        return self._url.replace("/postgres?", f"/{name}?")


@contextmanager
def run_postgres(path):
    folder = DataFolder(path)
    with folder.locked(), folder.sockets() as sockets, ExitStack() as resources, Supervisor(folder) as supervisor:
        postgres = Postgres(folder.postgres, sockets, resources)
        postgres.start(Settings(), supervisor)
        supervisor.wait_until(postgres.is_ready, "Postgres")
        yield PostgresServer(postgres.url)
