"""The distinct words of one shard, in which parts of words and typos are looked up."""

_MOST_WORDS = 100  # a part of more words than this is so common that reading the messages finds it sooner


class WordList:
    def __init__(self, lines: bytes) -> None:
        self._lines = lines  # each word between two newlines; decoding them would take longer than a search
        self._holders: dict[str, set[str] | None] = {}

    def holding(self, part: str) -> set[str] | None:
        """None if there are too many to be of use. A newline in `part` stands for an end of the word."""
        if part not in self._holders:
            before = self._holders.get(part[:-1])  # as it is typed, each letter only narrows them
            if before is None:
                self._holders[part] = self._scan(part.encode())
            else:
                self._holders[part] = {word for word in before if part in f"\n{word}\n"}
        return self._holders[part]

    def _scan(self, part: bytes) -> set[str] | None:
        lines, end = self._lines, 0
        found: set[str] = set()
        while end >= 0 and (at := lines.find(part, end)) >= 0:
            start = lines.rfind(b"\n", 0, at + 1) + 1
            end = lines.find(b"\n", start)
            found.add(lines[start:end].decode(errors="replace"))
            if len(found) > _MOST_WORDS:
                return None
        return found

    def starting_or_ending(self, start: str, end: str) -> str:
        """At least those words, each between two newlines."""
        starting, ending = self.holding(f"\n{start}"), self.holding(f"{end}\n")
        if starting is None or ending is None:
            return self._lines.decode(errors="replace")
        return "\n".join(["", *starting, *ending, ""])
