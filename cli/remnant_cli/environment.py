"""Settings to and from `REMNANT_*` variables."""

import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from pydantic import SecretStr, ValidationError

from remnant_core.errors import Misconfigured
from remnant_core.settings import Settings

_PREFIX = "REMNANT_"
_HTTP = ("http", "https")
_URL_SCHEMES = {
    "database_url": ("postgresql", "postgres"),
    "redis_url": ("redis", "rediss", "unix"),
    "qdrant_url": (*_HTTP, "unix"),
    "neo4j_url": ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc"),
    "api_url": _HTTP,
    "embedding_url": _HTTP,
    "llm_url": _HTTP,
    "otlp_url": _HTTP,
}


def own_variables() -> dict[str, str]:
    """The settings that this process was given."""
    names = {_PREFIX + field.upper() for field in Settings.model_fields}
    return {name.upper(): value for name, value in os.environ.items() if name.upper() in names and value}


def read_settings(variables: Mapping[str, str] | None = None) -> Settings:
    """The environment's settings, with `variables` laid over them."""
    values: dict[str, Any] = {name.removeprefix(_PREFIX).lower(): value for name, value in (variables or {}).items()}
    try:
        settings = Settings(**values)
    except ValidationError as error:
        # Pydantic's own message quotes the value, which may be a secret.
        faults = (
            f"{_PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}." if fault["loc"] else f"{fault['msg']}."
            for fault in error.errors()
        )
        raise Misconfigured(" ".join(faults)) from None
    for field, schemes in _URL_SCHEMES.items():
        url = getattr(settings, field)
        if url and not _is_url(url.get_secret_value() if isinstance(url, SecretStr) else url, schemes):
            raise Misconfigured(
                f"{_PREFIX}{field.upper()} must be a URL like {schemes[0]}://host:1234, "
                "with any special character of a password percent-encoded."
            )
    return settings


def _is_url(text: str, schemes: tuple[str, ...]) -> bool:
    try:
        url = urlsplit(text)
        # Postgres takes a list of hosts. Reading a port is what checks it.
        ports = [urlsplit(f"//{host}").port for host in url.netloc.rpartition("@")[2].split(",")]
    except ValueError:
        return False
    return text.lower().startswith(tuple(f"{scheme}://" for scheme in schemes)) and 0 not in ports
