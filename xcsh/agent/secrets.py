"""Keeping API keys out of files, messages and other providers' requests."""

from typing import Any

from xcsh.agent.models import resolve

_SHORTEST = 12  # shorter keys are stand-ins such as "none", and ordinary words


class Secrets:
    def __init__(self) -> None:
        self._keys: set[str] = set()

    def add_from(self, fields: dict[str, Any]) -> None:
        """Take the keys among headers, variables or a provider's settings, going by their names."""
        for name, value in fields.items():
            if isinstance(value, str) and any(
                word in name.lower() for word in ("key", "token", "auth", "secret")
            ):
                key = resolve(value, run=False).removeprefix("Bearer ")
                if len(key) >= _SHORTEST and not key.startswith("!"):
                    self._keys.add(key)

    def removed(self, value: Any) -> Any:
        """A copy of a text or a message, without any key."""
        if isinstance(value, dict):
            return {name: self.removed(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.removed(item) for item in value]
        if isinstance(value, str):
            for key in sorted(self._keys, key=len, reverse=True):
                value = value.replace(key, "[key removed]")
        return value
