"""How a command gets an SDK client, for a running `remnant up` or for a service elsewhere."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import remnant
from remnant_cli.locate import LocalService, local_service
from remnant_core.errors import Misconfigured, RemnantError


def find_service(data_dir: Path | None) -> LocalService:
    """The service at REMNANT_API_URL, unless a data folder is named; else the `remnant up` of the folder.

    REMNANT_API_KEY always wins over the folder's admin key, which in turn is never sent to another address.
    """
    url = os.environ.get("REMNANT_API_URL")
    key = os.environ.get("REMNANT_API_KEY", "").strip()
    if data_dir is not None or not url:
        local = local_service(data_dir)
        return LocalService(local.url, key or local.api_key)
    if not key:
        raise Misconfigured("A service that is named by REMNANT_API_URL needs a key. Set REMNANT_API_KEY.")
    return LocalService(url, key)


@contextmanager
def client_for(data_dir: Path | None, *, timeout: float = 30.0) -> Iterator[remnant.Remnant]:
    """The SDK's errors leave the block as errors that a command reports in one line."""
    service = find_service(data_dir)
    try:
        with remnant.Remnant(service.url, service.api_key, timeout=timeout) as client:
            yield client
    except remnant.RemnantError as error:
        raise RemnantError(str(error)) from error
