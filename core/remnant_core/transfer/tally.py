"""The answer to an import."""

from msgspec import Struct


class Tally(Struct):
    """It counts episodes and assertions of facts. Parses, marks and the like go with those."""

    episodes: int = 0
    facts: int = 0
    already_there: int = 0
    erased: int = 0

    def add(self, other: "Tally") -> None:
        for name in self.__struct_fields__:
            setattr(self, name, getattr(self, name) + getattr(other, name))
