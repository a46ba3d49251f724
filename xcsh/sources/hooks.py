"""The agents that can tell xcsh which session a terminal has, and the hook that makes each do so."""

from typing import NamedTuple


class Setup(NamedTuple):
    """What `xcsh init` prints for a program."""

    file: str  # in xcsh/shipped/
    advice: str  # where the user is to put it


HOOKS = {
    "pi": Setup("pi.ts", "Save this as ~/.pi/agent/extensions/xcsh.ts."),
    "claude": Setup("claude.json", "Merge this into ~/.claude/settings.json."),
    "codex": Setup(
        "codex.json",
        "Merge this into ~/.codex/hooks.json, and trust it when Codex asks. Codex's shared server knows "
        "no terminal, so run codex --no-daemon, or set features.daemon_auto_start = false.",
    ),
}
