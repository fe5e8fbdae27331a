"""Fetch the models. This is a process of its own, so that the supervisor never loads their libraries."""

import sys

from remnant_cli.environment import read_settings
from remnant_cli.failures import reported
from remnant_core.judge.files import judge_folder, judge_model
from remnant_core.models.embedder import fetch_model

if __name__ == "__main__":
    with reported():
        settings, wanted = read_settings(), sys.argv[1:] or ["retrieval", "judge"]
        if "retrieval" in wanted:
            fetch_model(settings)
        if "judge" in wanted and (judge := judge_model(settings)):
            judge_folder(judge, settings.model_dir)
