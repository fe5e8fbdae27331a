"""The OpenAPI document, served at /openapi.json."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import msgspec
from litestar import Litestar
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, Operation, Parameter, SecurityScheme
from litestar.routes import HTTPRoute
from litestar.types import ControllerRouterHandler

from remnant_api.errors import ErrorBody
from remnant_api.request import ApiRequest

_CONFIG = OpenAPIConfig(
    title="Remnant",
    version=version("remnant"),
    description="Memory for AI agents.",
    use_handler_docstrings=True,
    components=Components(
        security_schemes={
            "apiKey": SecurityScheme(type="apiKey", name="X-API-Key", security_scheme_in="header"),
            "bearer": SecurityScheme(type="http", scheme="bearer"),
        }
    ),
    security=[{"apiKey": []}, {"bearer": []}],
    render_plugins=[JsonRenderPlugin()],
)


def describe(routes: list[ControllerRouterHandler]) -> dict[str, Any]:
    """Made by an app of its own, so that the one that serves gets none of Litestar's documentation routes."""
    app = Litestar(routes, request_class=ApiRequest, openapi_config=_CONFIG, logging_config=None)
    generated = app.openapi_schema.to_schema()
    public_paths = {
        route.path
        for route in app.routes
        if isinstance(route, HTTPRoute) and any(handler.opt.get("public") for handler in route.route_handlers)
    }
    # Litestar describes its own error body, not ours.
    (error,), schemas = msgspec.json.schema_components([ErrorBody], ref_template="#/components/schemas/{name}")
    generated["components"]["schemas"] |= schemas
    for path, operations in generated["paths"].items():
        for operation in operations.values():
            operation["responses"].pop("400", None)
            if created := operation["responses"].get("201"):
                operation["responses"]["200"] = created | {"description": "It was there already"}
            operation["responses"]["default"] = {
                "description": "What is wrong, and how to mend it",
                "content": {"application/json": {"schema": error}},
            }
            if path in public_paths:
                operation["security"] = []
    return generated


def with_query(kind: type[msgspec.Struct]) -> type[Operation]:
    """Describes a handler's `request.query(kind)`."""

    @dataclass
    class WithQuery(Operation):
        def __post_init__(self) -> None:
            _, schemas = msgspec.json.schema_components([kind], ref_template="{name}")

            def inline(schema: dict[str, Any]) -> Any:
                schema = next((option for option in schema.get("anyOf", ()) if option != {"type": "null"}), schema)
                return schemas.get(schema.get("$ref", ""), schema)

            fields = schemas[kind.__name__]["properties"].items()
            parameters = [Parameter(name=name, param_in="query", schema=inline(field)) for name, field in fields]
            self.parameters = [*(self.parameters or ()), *parameters]

    return WithQuery
