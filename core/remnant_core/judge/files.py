"""Where the judge's files are. This loads no numpy, so that a command can ask cheaply."""

from pathlib import Path

from remnant_core.models.files import TOKENIZER, folder_with, local_folder
from remnant_core.settings import Settings

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
WEIGHTS = "model.safetensors"
TUNING = Path(__file__).with_name("tuning.npz")
_FILES = (WEIGHTS, TOKENIZER)


def judge_model(settings: Settings) -> str | None:
    """None where no judge is used."""
    return str(settings.judge_model_dir or MODEL) if settings.judge and settings.llm_model is None else None


def judge_folder(model: str, cache: Path | None) -> Path:
    return folder_with(_FILES, model, cache)


def is_at_hand(model: str, cache: Path | None) -> bool:
    return local_folder(_FILES, model, cache) is not None
