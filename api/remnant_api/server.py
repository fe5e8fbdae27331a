"""The API process."""

import signal
import socket

import uvicorn
import uvloop

from remnant_api.access_log import with_access_log
from remnant_api.app import create_app
from remnant_api.services import open_services
from remnant_core import logs
from remnant_core.errors import Misconfigured
from remnant_core.settings import Settings

_DRAIN_SECONDS = 5
# Longer than clients keep an idle connection, so that it is never the server that closes one under a request.
_KEEP_ALIVE_SECONDS = 75


def serve(settings: Settings) -> None:
    logs.configure(settings, "api")
    uvloop.run(_serve(settings))


async def _serve(settings: Settings) -> None:
    async with open_services(settings) as services:
        config = uvicorn.Config(
            with_access_log(create_app(services)),
            http="httptools",
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
        )
        # uvicorn raises the signal again once it has drained, which would end the process before the services close.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.SIG_IGN)
        await uvicorn.Server(config).serve([_listen(settings)])


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise Misconfigured(f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}.") from error
