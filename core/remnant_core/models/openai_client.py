"""An `openai` client that takes nothing from the environment."""

import os

import openai
from pydantic import SecretStr


def open_client(url: str | None, key: SecretStr | None, timeout: float, retries: int) -> openai.AsyncOpenAI:
    """Left to itself, the client would take its address, keys and extra headers from `OPENAI_*` variables.

    Those were set for other programs: they must neither send memories elsewhere nor reach a server that they
    were not meant for. Some have no argument that overrides them, so all are hidden while the client is made.
    """
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        secret = key.get_secret_value() if key else "none"  # local servers want no key, but the client does
        return openai.AsyncOpenAI(base_url=url, api_key=secret, timeout=timeout, max_retries=retries)
    finally:
        os.environ.update(hidden)
