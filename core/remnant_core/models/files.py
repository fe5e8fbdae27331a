"""Find a local model's files: in a folder that the user names, or from the Hugging Face hub, once."""

import os
from collections.abc import Sequence
from pathlib import Path

from remnant_core.errors import Misconfigured, Unavailable

WEIGHTS = "onnx/model.onnx"
TOKENIZER = "tokenizer.json"
# 8-bit weights that were measured to recall as well as the full ones, in under half the time and a quarter of the
# memory. Their vectors vary with the batch, so they serve queries and nothing that is stored.
_QUERY_WEIGHTS = {"Xenova/all-MiniLM-L6-v2": "onnx/model_quantized.onnx"}


def query_weights(model: str) -> str:
    return _QUERY_WEIGHTS.get(model, WEIGHTS)


def model_folder(model: str, cache: Path | None) -> Path:
    """The folder that holds `onnx/model.onnx` and `tokenizer.json`. The network is used only if one is missing."""
    return folder_with(list(dict.fromkeys([WEIGHTS, query_weights(model), TOKENIZER])), model, cache)


def folder_with(files: Sequence[str], model: str, cache: Path | None) -> Path:
    """The last of the files must lie at the top of the folder."""
    if found := local_folder(files, model, cache):
        return found
    if (folder := Path(model).expanduser()).is_dir():
        raise Misconfigured(f"The model folder {folder} must hold {' and '.join(files)}.")
    return _download(files, model, cache)


def local_folder(files: Sequence[str], model: str, cache: Path | None) -> Path | None:
    if (folder := Path(model).expanduser()).is_dir():
        return folder if _complete(folder, files) else None
    return _cached(files, model, cache or _hub_cache())


def _complete(folder: Path, files: Sequence[str]) -> bool:
    return all((folder / name).is_file() for name in files)


def _hub_cache() -> Path:
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or Path(home, "hub")).expanduser()


def _cached(files: Sequence[str], model: str, cache: Path) -> Path | None:
    """Reads the hub's documented cache layout, which spares every start the import of its client."""
    repository = cache / f"models--{model.replace('/', '--')}"
    if (revision := repository / "refs" / "main").is_file():
        folder = repository / "snapshots" / revision.read_text().strip()
        return folder if _complete(folder, files) else None
    return None


def _download(files: Sequence[str], model: str, cache: Path | None) -> Path:
    from huggingface_hub import errors, hf_hub_download

    try:
        *_, last = (hf_hub_download(model, name, cache_dir=cache) for name in files)
        return Path(last).parent
    except (errors.RepositoryNotFoundError, errors.RemoteEntryNotFoundError, errors.HFValidationError) as error:
        raise Misconfigured(
            f"'{model}' is neither a folder nor a model on the Hugging Face hub with {' and '.join(files)}."
        ) from error
    except Exception as error:
        raise Unavailable(
            f"The model '{model}' could not be downloaded ({type(error).__name__}). "
            "Check the network and try again, or name a folder that holds it."
        ) from error
