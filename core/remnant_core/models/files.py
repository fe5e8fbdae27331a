"""Find a local model's files: in a folder that the user names, or from the Hugging Face hub, once."""

import os
from pathlib import Path

from remnant_core.errors import Misconfigured, Unavailable

WEIGHTS = "onnx/model.onnx"
TOKENIZER = "tokenizer.json"


def model_folder(model: str, cache: Path | None) -> Path:
    """The folder that holds `onnx/model.onnx` and `tokenizer.json`. The network is used only if one is missing."""
    if (folder := Path(model).expanduser()).is_dir():
        if not _complete(folder):
            raise Misconfigured(f"The model folder {folder} must hold {WEIGHTS} and {TOKENIZER}.")
        return folder
    return _cached(model, cache or _hub_cache()) or _download(model, cache)


def _complete(folder: Path) -> bool:
    return (folder / WEIGHTS).is_file() and (folder / TOKENIZER).is_file()


def _hub_cache() -> Path:
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or Path(home, "hub")).expanduser()


def _cached(model: str, cache: Path) -> Path | None:
    """Reads the hub's documented cache layout, which spares every start the import of its client."""
    repository = cache / f"models--{model.replace('/', '--')}"
    if (revision := repository / "refs" / "main").is_file():
        folder = repository / "snapshots" / revision.read_text().strip()
        return folder if _complete(folder) else None
    return None


def _download(model: str, cache: Path | None) -> Path:
    from huggingface_hub import errors, hf_hub_download

    try:
        hf_hub_download(model, WEIGHTS, cache_dir=cache)
        return Path(hf_hub_download(model, TOKENIZER, cache_dir=cache)).parent
    except (errors.RepositoryNotFoundError, errors.RemoteEntryNotFoundError, errors.HFValidationError) as error:
        raise Misconfigured(
            f"'{model}' is neither a folder nor a model on the Hugging Face hub with {WEIGHTS} and {TOKENIZER}."
        ) from error
    except Exception as error:
        raise Unavailable(
            f"The model '{model}' could not be downloaded ({type(error).__name__}). "
            "Check the network and try again, or name a folder that holds it."
        ) from error
