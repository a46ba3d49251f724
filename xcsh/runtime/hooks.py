"""The user's Python files that watch, or cancel, changes of session."""

import io
import sys
from collections.abc import Callable
from typing import Any

from xcsh import files, paths
from xcsh.errors import describe


class Hooks:
    def __init__(self, say: Callable[[str, str], None]) -> None:
        self._say = say
        self._modules: dict[str, dict[str, Any]] = {}
        if not paths.may_exist("config", "hooks"):
            return
        folder = paths.user_dir("config", "hooks")
        for name in sorted(files.names_in(folder)):
            if name.endswith(".py") and not name.startswith("."):
                import runpy

                self._modules[name] = self._guarded(name, runpy.run_path, f"{folder}/{name}") or {}

    def emit(self, event: str, **fields: object) -> bool:
        """Whether to go on. Only a `session_before_` hook can say no."""
        for name, module in self._modules.items():
            if event in module:
                answer = self._guarded(name, module[event], {"type": event, **fields})
                if event.startswith("session_before_") and isinstance(answer, dict) and answer.get("cancel"):
                    return False
        return True

    def _guarded(self, name: str, function: Callable[[Any], Any], argument: object) -> Any:
        """What a hook prints would garble the screen, so it becomes a notice."""
        streams, printed = (sys.stdout, sys.stderr), io.StringIO()
        sys.stdout = sys.stderr = printed
        answer, failure = None, ""
        try:
            answer = function(argument)
        except (Exception, SystemExit) as error:
            failure = f"Hook {name} failed: {describe(error)}"
        finally:
            sys.stdout, sys.stderr = streams
        for text, style in ((printed.getvalue().strip(), "note"), (failure, "error")):
            if text:
                self._say(text, style)
        return answer
