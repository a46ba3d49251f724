"""`xcsh __complete SHELL WORD...`: what the last word could be. The three shell scripts only pass it on.

Each line is a word, and for zsh and fish a tab and a description.
`:files` or `:dirs` alone asks the shell for those.
"""

from xcsh import config, paths
from xcsh.cli import grammar
from xcsh.errors import XcshError
from xcsh.runtime.options import Options
from xcsh.text import one_line


def complete(shell: str, words: list[str]) -> list[str]:
    *before, current = words or [""]
    prefix = ""
    if current.startswith("--") and "=" in current:
        flag, _, current = current.partition("=")
        before, prefix = [*before, flag], f"{flag}="
    try:
        offers = _offers(before, current, named=shell != "bash")
    except (XcshError, OSError):
        return []
    if isinstance(offers, str):
        return [offers]
    prefix = prefix if shell == "fish" else ""  # the others complete only what follows the "="
    return [
        prefix + word + f"\t{one_line(about)}" * (shell != "bash" and bool(about)) for word, about in offers
    ]


def _offers(before: list[str], current: str, *, named: bool) -> list[tuple[str, str]] | str:
    options = Options()
    flag = grammar.flag_named(before[-1]) if before else ""
    wanted = grammar.FLAGS[flag][2] if flag else ""
    grammar.read(before[:-1] if wanted else before, options)
    takes = grammar.COMMANDS[options.command][0]
    if current.startswith("-") and (not wanted or wanted.startswith("[")):
        offers = [(flag, grammar.FLAGS[flag][3]) for flag in grammar.flags_of(options.command)]
        return [offer for offer in offers if offer[0].startswith(current)]
    if not wanted and takes and (len(options.words) < len(takes) or takes[-1].endswith("...")):
        wanted = takes[min(len(options.words), len(takes) - 1)]
    wanted = wanted.strip("[].")
    if wanted == "TARGET" and "/" not in current and not current.startswith((".", "~")):
        from xcsh.catalog.recent import completions
        from xcsh.catalog.scopes import Project
        from xcsh.catalog.stores import Stores
        from xcsh.sources.registry import AGENTS

        stores = Stores(options.session_dir, config.load(AGENTS).agents)
        return completions(stores, Project(paths.cwd()), current, named=named)
    if wanted in ("TARGET", "FILE", "DIR", "OLD", "NEW"):
        return ":files" if wanted in ("TARGET", "FILE") else ":dirs"
    offers = [(word, "") for word in grammar.CHOICES.get(wanted, ())]
    if wanted == "PROVIDER/ID":
        from xcsh.agent.models import Registry

        offers = [(model.name, "") for model in Registry().available()]
    elif wanted == "DELETED":
        from xcsh.catalog import trash

        offers = [(row.id, row.name[:40]) for row in trash.sessions()]
    elif not wanted and not options.command:
        offers = [(name, does) for name, (_, _, does) in grammar.COMMANDS.items() if name]
    return [(word, about) for word, about in offers if word.startswith(current) and word.isprintable()]
