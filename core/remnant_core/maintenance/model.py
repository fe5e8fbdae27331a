"""The embedding model that an installation's vectors were made with. Two models' vectors cannot be compared."""

from remnant_core.errors import Misconfigured
from remnant_core.postgres.database import Database
from remnant_core.postgres.queries import load_queries
from remnant_core.settings import Settings

_SQL = load_queries(__file__)


def model_name(settings: Settings) -> str:
    """With the settings that change its stored vectors as much as another model would."""
    size, prefix = settings.embedding_dimensions, settings.embedding_text_prefix
    details = [*([f"{size} dimensions"] if size else []), *([f"text prefix {prefix!r}"] if prefix else [])]
    return f"{settings.embedding_model} ({', '.join(details)})" if details else settings.embedding_model


def model_changed(old: str, new: str) -> Misconfigured:
    return Misconfigured(
        f"The stored vectors were made with the embedding model {old}, but the settings name {new}. "
        "Set it back, or run `remnant rebuild --re-embed` with these same settings and data folder."
    )


async def recorded_model(database: Database) -> str | None:
    name: str | None = await database.fetchval(_SQL["recorded"])
    return name


async def check_embedding_model(database: Database, settings: Settings) -> None:
    """The first start records the model, and later ones refuse another."""
    recorded = await database.fetchval(_SQL["record_if_first"], model_name(settings))
    if recorded != model_name(settings):
        raise model_changed(recorded, model_name(settings))
