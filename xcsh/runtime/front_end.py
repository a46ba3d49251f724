"""A host that can also hold a conversation: the screen, or line mode."""

from __future__ import annotations

from typing import TYPE_CHECKING

from xcsh.runtime.host import Host
from xcsh.sources.summary import Row

if TYPE_CHECKING:  # the picker alone needs no runtime
    from xcsh.runtime.lifecycle import Runtime


class FrontEnd(Host):
    runtime: Runtime  # given before the first session is bound

    def converse(self, welcome: list[Row] | None) -> None:
        """Take the user's input until they leave. A new session starts with the welcome list."""
        raise NotImplementedError
