"""What sessions add up to, by agent and by project."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from xcsh import paths
from xcsh.sources.summary import Row


class Total(NamedTuple):
    """Tokens and cost are summed over the sessions that record them, and are None if none does."""

    sessions: int
    size: int
    tokens: int | None
    cost: float | None
    sessions_with_tokens: int
    sessions_with_cost: int

    @classmethod
    def of(cls, rows: list[Row]) -> "Total":
        tokens = [row.tokens for row in rows if row.tokens is not None]
        costs = [row.cost for row in rows if row.cost is not None]
        return cls(
            sessions=len(rows),
            size=sum(row.size for row in rows),
            tokens=sum(tokens) if tokens else None,
            cost=round(sum(costs), 6) if costs else None,
            sessions_with_tokens=len(tokens),
            sessions_with_cost=len(costs),
        )


def by_agent(rows: list[Row]) -> dict[str, list[Row]]:
    return _grouped(rows, lambda row: row.agent)


def by_project(rows: list[Row]) -> dict[str, list[Row]]:
    """A folder is one project, however it is spelled."""
    resolved = cache(paths.resolved)
    return _grouped(rows, lambda row: resolved(row.cwd))


def _grouped(rows: list[Row], name_of: Callable[[Row], str]) -> dict[str, list[Row]]:
    """Those with the most sessions come first."""
    groups = defaultdict(list)
    for row in rows:
        groups[name_of(row)].append(row)
    return {name: groups[name] for name in sorted(groups, key=lambda name: (-len(groups[name]), name))}
