"""Which of many files may hold a name, without reading them all again for each name."""

from collections import defaultdict
from collections.abc import Mapping

_SEPARATORS = bytes(code if chr(code).isalnum() or code in b"_-" else 32 for code in range(256))


class WordIndex:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._paths = list(files)
        self._paths_by_word: dict[bytes, list[str]] = defaultdict(list)
        for path, data in files.items():
            for word in set(_words(data)):
                self._paths_by_word[word].append(path)
        self._words = b" %s " % b" ".join(self._paths_by_word)

    def may_hold(self, name: str) -> set[str]:
        """The files in which the name's longest word stands, alone or inside another."""
        # Outside ASCII, one name has several spellings.
        if not name.isascii() or not (parts := _words(name.encode())):
            return set(self._paths)
        part, words, end = max(parts, key=len), self._words, 0
        found: set[str] = set()
        while (at := words.find(part, end)) >= 0:
            end = words.index(b" ", at)
            found.update(self._paths_by_word[words[words.rindex(b" ", 0, at) + 1 : end]])
        return found


def _words(data: bytes) -> list[bytes]:
    return data.translate(_SEPARATORS).split()
