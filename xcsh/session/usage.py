"""The tokens and the cost that replies record."""

import re

from xcsh.fields import Record, integer, mapping

# Going back to a rare letter, and only then checking the whole key, is far quicker than seeking the key.
PLAIN_COST = rb'"cost":\{(?>[^}]*l":(?<="total":)(?P<cost>\d{1,9}+(?:\.\d++|)(?:e-\d++|))(?=[,}]))'


def tokens_of(usage: Record) -> int:
    """How much of the window was full once the reply had ended."""
    parts = ("input", "output", "cacheRead", "cacheWrite")
    return max(integer(usage.get("totalTokens")) or sum(integer(usage.get(part)) for part in parts), 0)


def cost_of(usage: Record) -> float:
    total = mapping(usage.get("cost")).get("total")
    return total if isinstance(total, int | float) and 0 < total < 1e9 else 0.0


def plain_cost(line: bytes) -> float | None:
    """The cost in the raw line of a reply, without parsing it; None if it is not in the usual form."""
    at = line.rfind(b'"cost":{', -1500)  # the usage follows the content, where a call may have the same key
    found = re.compile(PLAIN_COST).match(line, at) if at >= 0 else None
    return float(found["cost"]) if found else None
