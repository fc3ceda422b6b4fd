"""Finding columns by their names, and matching them to a map's features."""

import unicodedata
from collections.abc import Sequence

from gridlab.errors import GridlabError


def match_key(text: str) -> str:
    """Equal for names that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def shorten(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


class Names:
    """Finds columns by name, by a name that differs in case or spacing, by number or by range."""

    def __init__(self, names: Sequence[str], noun: str = "column") -> None:
        self.names, self.noun = names, noun
        self.exact = {name: index for index, name in enumerate(names)}
        self.loose: dict[str, int | None] = {}
        for index, name in enumerate(names):
            key = match_key(name)
            self.loose[key] = None if key in self.loose else index

    def by_name(self, name: str) -> int | None:
        return self.exact.get(name, self.loose.get(match_key(name)))

    def find(self, wanted: str) -> range:
        if (index := self._one(wanted)) is not None:
            return range(index, index + 1)
        first, last = (self._one(end) for end in wanted.partition("..")[::2])
        if first is not None and last is not None and first <= last:
            return range(first, last + 1)
        raise GridlabError(f'There is no {self.noun} "{wanted}". The {self.noun}s are {self}.')

    def _one(self, wanted: str) -> int | None:
        index = self.by_name(wanted)
        if index is None and wanted.isdecimal() and 1 <= int(wanted) <= len(self.names):
            return int(wanted) - 1
        return index

    def __str__(self) -> str:
        return shorten(", ".join(self.names), 300)

    def match(self, features: Sequence[str], whose: str, in_order: bool = False) -> list[int]:
        """Which of the columns of `whose` each of a map's `features` is: by name, or in order."""
        if in_order and len(self.names) != len(features):
            raise GridlabError(
                f"{whose} has {len(self.names):,} {self.noun}s, and the map was trained on "
                f"{len(features):,}."
            )
        found = range(len(features)) if in_order else [self.by_name(name) for name in features]
        if absent := [f'"{name}"' for name, i in zip(features, found, strict=True) if i is None]:
            raise GridlabError(
                f"The map was trained on {', '.join(absent[:20])}, which {whose} lacks. "
                f"Its {self.noun}s are {self}."
            )
        return [index for index in found if index is not None]
