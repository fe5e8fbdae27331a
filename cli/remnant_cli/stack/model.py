"""Fetch the embedding model. This is a process of its own, so that the supervisor never loads the model's libraries."""

from remnant_cli.environment import read_settings
from remnant_cli.failures import reported
from remnant_core.models.embedder import fetch_model

if __name__ == "__main__":
    with reported():
        fetch_model(read_settings())
