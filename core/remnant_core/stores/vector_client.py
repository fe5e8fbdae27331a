"""The `qdrant-client` that the settings describe, and what its errors mean."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any

import httpx
from qdrant_client import AsyncQdrantClient
from qdrant_client.common.client_exceptions import ResourceExhaustedResponse
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.settings import Settings
from remnant_core.stores.vector_socket import SocketTransport

_UNIX = "unix://"
_WRITE_SECONDS = 20


def is_edge(settings: Settings) -> bool:
    """`unix:///path` names the Edge process's socket."""
    return (settings.qdrant_url or "").startswith(_UNIX)


def edge_socket(settings: Settings) -> SocketTransport | None:
    return SocketTransport((settings.qdrant_url or "").removeprefix(_UNIX)) if is_edge(settings) else None


def edge_client(socket: SocketTransport) -> AsyncQdrantClient:
    return _client("http://edge", transport=socket, trust_env=False)


def server_client(settings: Settings) -> AsyncQdrantClient:
    url, key = settings.qdrant_url or "", settings.qdrant_api_key
    if not url.startswith(("http://", "https://")):
        raise Misconfigured("Set REMNANT_QDRANT_URL to Qdrant's address, beginning with http://, https:// or unix://.")
    return _client(
        url,
        # Left to itself, the client opens a new connection for every request to localhost.
        limits=httpx.Limits(max_connections=64, max_keepalive_connections=16),
        verify=_trusting(settings.qdrant_ca_file) if settings.qdrant_ca_file else True,
        # As `api_key`, it would draw a warning at every start on a private network without TLS.
        headers={"api-key": key.get_secret_value().strip()} if key else {},
    )


def _client(url: str, **options: Any) -> AsyncQdrantClient:
    return AsyncQdrantClient(
        url=url,
        timeout=_WRITE_SECONDS,
        check_compatibility=False,
        # Only vectors are sent. This stops the client from searching each request for text to embed.
        cloud_inference=True,
        **options,
    )


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except (ResponseHandlingException, ResourceExhaustedResponse) as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise Unavailable(
                "Qdrant's certificate is not trusted. Check REMNANT_QDRANT_CA_FILE, and the host in REMNANT_QDRANT_URL."
            ) from error
        raise Unavailable("Qdrant cannot be reached, or is too busy to answer. Try again shortly.") from error
    except UnexpectedResponse as error:
        status = error.status_code or HTTPStatus.BAD_GATEWAY
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise Unavailable("Qdrant refused the key. Check REMNANT_QDRANT_API_KEY.") from error
        if status == HTTPStatus.NOT_FOUND:
            raise Unavailable("Qdrant has no collection yet. A worker makes it, or `remnant rebuild`.") from error
        if status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS) or status >= 500:
            raise Unavailable(f"Qdrant answered {status}. Try again shortly.") from error
        if b"Index required but not found" in error.content:
            raise Unavailable("Qdrant has lost a payload index. Restart a worker, which makes it again.") from error
        raise


def _trusting(authorities: Path) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=authorities.expanduser())
    except OSError as error:
        raise Misconfigured(f"REMNANT_QDRANT_CA_FILE: {authorities} is not a PEM file of certificates.") from error
