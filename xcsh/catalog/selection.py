"""The sessions that a scope and a query's filters leave, as their numbers in the cache."""

import json
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache
from typing import Any

from xcsh.catalog.database import Database, as_blob, from_blob, placeholders
from xcsh.catalog.query import Condition

_ANSWERS_KEPT = 32


class Selection:
    """Each thing about it is looked up once, when it is first wanted."""

    def __init__(self, database: Database, conditions: Iterable[Condition]) -> None:
        self.conditions = tuple(conditions)
        # Each keystroke asks again about the words before the last, and so does a search with a typo.
        self._rows = lru_cache(_ANSWERS_KEPT)(database.rows)
        self.texts = cache(self._texts)
        self._joined = cache(self._all_of)

    @cached_property
    def numbers(self) -> list[int]:
        """Newest first. The path settles a tie, so the order does not depend on how the cache was filled."""
        return self._numbers_and_shards[::2]

    @cached_property
    def position(self) -> dict[int, int]:
        return {number: position for position, number in enumerate(self.numbers)}

    @cached_property
    def shard_of(self) -> dict[int, int]:
        return dict(zip(self.numbers, self._numbers_and_shards[1::2], strict=True))

    @cached_property
    def by_shard(self) -> dict[int, list[int]]:
        """The shards, and the sessions in each, in the order of the newest."""
        shards: dict[int, list[int]] = {}
        for number, shard in self.shard_of.items():
            shards.setdefault(shard, []).append(number)
        return shards

    @cached_property
    def _numbers_and_shards(self) -> list[int]:
        """By turns. One string of them is twice as quick as a row for each."""
        sql, values = self._query("number, shard", ())
        sql = f"SELECT group_concat(number || ',' || shard) FROM ({sql} ORDER BY modified DESC, path)"
        ((joined,),) = self._rows(sql, *values)
        return list(json.loads(f"[{joined or ''}]"))

    def _texts(self, column: str) -> dict[int, str]:
        """A column that holds no NUL, where it is not empty. A key searches it sooner here than in SQL."""
        numbers, texts = self._joined(column)
        return dict(zip(json.loads(f"[{numbers}]"), from_blob(texts).split("\0"), strict=False))

    def _all_of(self, column: str) -> tuple[str, bytes]:
        """The numbers between commas, and their texts between NULs."""
        columns = f"group_concat(number), CAST(group_concat({column}, char(0)) AS BLOB)"
        ((numbers, texts),) = self.select(columns, Condition(f"{column} != ''"))
        return numbers or "", texts or b""

    def holding(self, column: str, part: str) -> set[int]:
        _, texts = self._joined(column)
        if as_blob(part) not in texts:  # as is usual
            return set()
        return {number for number, text in self.texts(column).items() if part in text}

    def where(self, *conditions: Condition) -> set[int]:
        """Those that also meet these conditions."""
        ((numbers,),) = self.select("group_concat(number)", *conditions)
        return set(json.loads(f"[{numbers or ''}]"))

    def select(self, columns: str, *more: Condition) -> list[Any]:
        sql, values = self._query(columns, more)
        return self._rows(sql, *values)

    def _query(self, columns: str, more: tuple[Condition, ...]) -> tuple[str, list[object]]:
        conditions = self.conditions + more
        tests = " AND ".join(f"({condition.sql})" for condition in conditions) or "1"
        values = [value for condition in conditions for value in condition.values]
        return f"SELECT {columns} FROM sessions WHERE {tests}", values


def in_folders(folders: Iterable[bytes], test: Callable[[str], bool]) -> Condition:
    """There are far fewer folders than sessions, so they are tested here and named to SQLite."""
    passed = tuple(cwd for cwd in folders if test(from_blob(cwd)))
    return Condition(f"cwd IN ({placeholders(passed)})", passed)
