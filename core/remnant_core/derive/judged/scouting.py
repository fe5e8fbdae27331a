"""The scout's hunches over one run of episodes, in which the same facts come up again and again."""

from collections.abc import Sequence

from remnant_core.judge.network import Hunch, Judge


class Scouting:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._hunches: dict[str, Hunch] = {}

    def __call__(self, texts: Sequence[str]) -> list[Hunch]:
        if unseen := [text for text in texts if text not in self._hunches]:
            self._hunches |= zip(unseen, self._judge.scout(unseen), strict=True)
        return [self._hunches[text] for text in texts]
