"""A process's one judge, loaded when it is first wanted. Without its model, the rules go on alone."""

import threading
import time

import msgspec
import structlog

from remnant_core.errors import Misconfigured, Unavailable
from remnant_core.judge.files import judge_folder, judge_model
from remnant_core.judge.network import Judge
from remnant_core.logs import describe
from remnant_core.settings import Settings

log = structlog.get_logger()
_AGAIN_SECONDS = 600
_BROKEN = (KeyError, ValueError, OSError, msgspec.DecodeError)


class SharedJudge:
    def __init__(self, settings: Settings) -> None:
        self._model = judge_model(settings)
        self._cache = settings.model_dir
        self._judge: Judge | None = None
        self._next_try = time.monotonic()
        self._loading = threading.Lock()

    def get(self) -> Judge | None:
        """It may download, so call it off the event loop."""
        with self._loading:
            if self._model and self._judge is None and time.monotonic() >= self._next_try:
                try:
                    self._judge = Judge(judge_folder(self._model, self._cache))
                except (Misconfigured, Unavailable, *_BROKEN) as error:
                    log.warning("no judge, so the rules work alone and miss most changes", error=describe(error))
                    self._next_try = time.monotonic() + _AGAIN_SECONDS
            return self._judge
