"""Serve the files in `static`. They hold no tenant's data, so they need no key."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from litestar import Response, get
from litestar.params import FromPath

from remnant_api.request import ApiRequest
from remnant_core.errors import NotFound

_FOLDER = Path(__file__).with_name("static")
# Not the system's table of types, which may call a script plain text. A browser then refuses to run it.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    # With no trusted type allowed, a browser that knows them refuses to read any string as HTML.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    # Always revalidated, so that an upgrade never leaves a browser with a mix of old and new modules.
    "Cache-Control": "no-cache",
}


class _File(NamedTuple):
    content: bytes
    media_type: str
    etag: str


@cache
def _files() -> dict[str, _File]:
    """A request only ever picks from this table, so no path of a caller's reaches the disk."""
    contents = {path: path.read_bytes() for path in _FOLDER.rglob("*") if path.suffix in _TYPES}
    return {
        path.relative_to(_FOLDER).as_posix(): _File(data, _TYPES[path.suffix], f'"{hashlib.sha256(data).hexdigest()}"')
        for path, data in contents.items()
    }


def _serve(request: ApiRequest, name: str) -> Response[bytes]:
    if (file := _files().get(name)) is None:
        raise NotFound("The dashboard has no such file.")
    headers = {**_HEADERS, "ETag": file.etag}
    if file.etag in request.headers.get("if-none-match", ""):
        return Response(b"", status_code=304, media_type=file.media_type, headers=headers)
    return Response(file.content, media_type=file.media_type, headers=headers)


@get("/", public=True, include_in_schema=False)
async def page(request: ApiRequest) -> Response[bytes]:
    return _serve(request, "index.html")


@get("/dashboard/static/{name:path}", public=True, include_in_schema=False)
async def asset(request: ApiRequest, name: FromPath[str]) -> Response[bytes]:
    return _serve(request, name.removeprefix("/"))


routes = [page, asset]
