"""Settings to and from `REMNANT_*` variables."""

import os
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from remnant_core.errors import Misconfigured
from remnant_core.settings import Settings

_PREFIX = "REMNANT_"


def own_variables() -> dict[str, str]:
    """The settings that this process was given."""
    names = {_PREFIX + field.upper() for field in Settings.model_fields}
    return {name.upper(): value for name, value in os.environ.items() if name.upper() in names and value}


def read_settings(variables: Mapping[str, str] | None = None) -> Settings:
    """The environment's settings, with `variables` laid over them."""
    values: dict[str, Any] = {name.removeprefix(_PREFIX).lower(): value for name, value in (variables or {}).items()}
    try:
        return Settings(**values)
    except ValidationError as error:
        # Pydantic's own message quotes the value, which may be a secret.
        faults = (
            f"{_PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}." if fault["loc"] else f"{fault['msg']}."
            for fault in error.errors()
        )
        raise Misconfigured(" ".join(faults)) from None
