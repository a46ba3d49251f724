"""Keeping API keys out of files, messages and other providers' requests."""

import json
import re
from typing import Any

from xcsh.agent.credentials import resolve

KEY_REMOVED = "[key removed]"
_SHORTEST = 12  # shorter keys are stand-ins such as "none", and ordinary words
_NAME_OF_A_KEY = "key|token|auth|secret"
# Words in capitals, such as AI21_API_KEY, name a variable. The other is what llama.cpp's examples use.
_STAND_IN = r"[A-Z]+\d{0,3}[A-Z]*(_(\d{1,3}|[A-Z]+(\d{1,3}[A-Z]*)?))+|(sk-)?no-key-required"


class Secrets:
    def __init__(self) -> None:
        self._keys: list[str] = []  # longest first, since one may hold another

    def add_from(self, fields: dict[str, Any], *, resolved: bool = False) -> None:
        """Take the keys among headers, variables or a provider's settings, going by their names."""
        for name, value in fields.items():
            if isinstance(value, str) and re.search(_NAME_OF_A_KEY, name, re.I):
                given = value.removeprefix("Bearer ")
                key = given if resolved else resolve(given, run=False).removeprefix("Bearer ")
                is_stand_in = key == given and re.fullmatch(_STAND_IN, key)
                is_command = not resolved and given.startswith("!")
                if len(key) >= _SHORTEST and not is_command and not is_stand_in:
                    self._keys = sorted({*self._keys, key}, key=len, reverse=True)

    def may_be_in_json(self, text: bytes) -> bool:
        """False only if no key is there. One that JSON would escape cannot be looked for."""
        return any(json.dumps(key) != f'"{key}"' or key.encode() in text for key in self._keys)

    def removed(self, value: Any) -> Any:
        """A copy of a text or a message, without any key."""
        if isinstance(value, dict):
            return {self.removed(name): self.removed(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.removed(item) for item in value]
        if isinstance(value, str):
            for key in self._keys:
                value = value.replace(key, KEY_REMOVED)
        return value
