"""Checks of the environment and the disk."""

import difflib
import os
import shutil
from pathlib import Path

from remnant_cli.doctor.findings import Finding
from remnant_core.judge.files import is_at_hand, judge_model
from remnant_core.settings import Settings

_LOW_DISK_BYTES = 1024**3


def check_variables() -> Finding:
    """A misspelt variable is ignored in silence. One far from every setting may be another program's."""
    known = [name.upper() for name in Settings.model_fields] + ["DATA_DIR", "API_KEY", "URL"]
    given = {name.upper().removeprefix("REMNANT_") for name in os.environ if name.upper().startswith("REMNANT_")}
    slips = {
        name: close[0]
        for name in sorted(given - set(known))
        if (close := difflib.get_close_matches(name, known, 1, 0.8))
    }
    if not slips:
        return Finding("settings", "ok", "Valid.")
    names, meant = (", ".join(f"REMNANT_{name}" for name in side) for side in (slips, slips.values()))
    return Finding("settings", "warning", f"Remnant does not read {names}.", f"Did you mean {meant}?")


def check_judge(settings: Settings) -> Finding:
    if (model := judge_model(settings)) is None:
        return Finding("judge", "ok", "Not used.")
    if is_at_hand(model, settings.model_dir):
        return Finding("judge", "ok", f"{model} is here.")
    mend = "A worker fetches it when it can. With no network, set REMNANT_JUDGE_MODEL_DIR to a folder that holds it."
    return Finding("judge", "warning", f"{model} is not here, so the rules miss most changes of fact.", mend)


def check_disk(folder: Path) -> Finding:
    free = shutil.disk_usage(folder).free
    detail = f"{free / 1024**3:.1f} GiB free at {folder}."
    if free < _LOW_DISK_BYTES:
        return Finding("disk", "warning", detail, "Free some space: Postgres stops when the disk is full.")
    return Finding("disk", "ok", detail)
