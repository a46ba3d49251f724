"""`xcsh __complete SHELL WORD...`: what the last word could be. The three shell scripts only pass it on.

Each line is a word, and for zsh and fish a tab and a description.
`:files` or `:dirs` alone asks the shell for those. For `readline`, see `bash_line`.
"""

from typing import NamedTuple

from xcsh import config, paths
from xcsh.cli import grammar
from xcsh.errors import XcshError
from xcsh.runtime.options import Options
from xcsh.text import one_line

_EXAMPLES = {"msgs": ("<3", ">20")}  # they show the form of a value, and how to quote it


class Offer(NamedTuple):
    word: str
    about: str = ""
    is_id: bool = False  # which says nothing without its `about`


def complete(shell: str, words: list[str]) -> list[str]:
    if shell == "readline":
        return _for_readline(*words)
    offers = _offers_for(words or [""])
    if isinstance(offers, str):
        return [offers]
    if shell == "bash":
        return [offer.word for offer in offers]
    flag = _flag_before_value(words[-1]) if words and shell == "fish" else ""  # zsh leaves it in place
    return [flag + "\t".join(filter(None, [offer.word, one_line(offer.about)])) for offer in offers]


def _for_readline(text: str, replaced: str, mode: str) -> list[str]:
    """In the mode `insert` each reply may go into the line. In `list`, several are only shown."""
    from xcsh.cli import bash_line  # the other shells are spared it

    line = bash_line.read(text)
    offers = ":files" if line.is_redirecting else _offers_for(line.words[1:] or [""])
    if isinstance(offers, str):
        return [offers]
    flag = _flag_before_value(line.words[-1])
    if len(offers) == 1:
        word = offers[0].word
        return [bash_line.reply(line, replaced, flag + word, ends=not word.endswith(":"))]
    replies = [bash_line.reply(line, replaced, flag + offer.word, ends=mode == "insert") for offer in offers]
    if mode == "insert":
        return replies
    width = max(map(len, replies), default=0)
    return [
        f"{reply:{width}}  {one_line(offer.about)}" if offer.is_id else reply
        for reply, offer in zip(replies, offers, strict=True)
    ]


def _flag_before_value(word: str) -> str:
    """The `--flag=` of `--flag=value`."""
    return word[: word.find("=") + 1] if word.startswith("--") else ""


def _offers_for(words: list[str]) -> list[Offer] | str:
    *before, current = words
    if flag := _flag_before_value(current):
        before, current = [*before, flag.removesuffix("=")], current.removeprefix(flag)
    try:
        return _offers(before, current)
    except (XcshError, OSError):
        return []


def _offers(before: list[str], current: str) -> list[Offer] | str:
    options = Options()
    flag = grammar.flag_named(before[-1]) if before else ""
    wanted = grammar.FLAGS[flag].value if flag else ""
    grammar.read(before[:-1] if wanted else before, options)
    takes = grammar.COMMANDS[options.command].arguments
    if current.startswith("-") and "--" not in before and (not wanted or wanted.startswith("[")):
        flags = grammar.flags_of(options.command)
        return _starting([Offer(flag, grammar.FLAGS[flag].does) for flag in flags], current)
    if not wanted and takes and (len(options.words) < len(takes) or takes[-1].endswith("...")):
        wanted = takes[min(len(options.words), len(takes) - 1)]
    wanted = wanted.strip("[].")
    if wanted == "TARGET" and "/" not in current and not current.startswith((".", "~")):
        return _sessions(options.session_dir, current)
    if wanted in ("TARGET", "FILE", "DIR", "OLD", "NEW"):
        return ":files" if wanted in ("TARGET", "FILE") else ":dirs"
    offers = [Offer(word) for word in grammar.choices_for(wanted)]
    if wanted == "PROVIDER/ID":
        from xcsh.agent.models import Registry

        offers = [Offer(model.name) for model in Registry().available()]
    elif wanted == "DELETED":
        from xcsh.catalog import trash

        offers = [Offer(row.id, row.name[:40], is_id=True) for row in trash.sessions()]
    elif wanted == "QUERY":
        offers = _filters(current)
    elif not wanted and not options.command:
        offers = [Offer(name, does) for name, (_, _, does) in grammar.COMMANDS.items() if name]
    return _starting(offers, current)


def _starting(offers: list[Offer], start: str) -> list[Offer]:
    return _once_each([offer for offer in offers if offer.word.startswith(start)])


def _once_each(offers: list[Offer]) -> list[Offer]:
    """Of two with one word, bash would insert the start of the description too."""
    first: dict[str, Offer] = {}
    for offer in offers:
        if offer.word.isprintable():
            first.setdefault(offer.word, offer)
    return list(first.values())


def _filters(current: str) -> list[Offer]:
    """The keys; and after a key's colon, its values."""
    from xcsh.catalog.query import FILTERS

    key, colon, _ = current.partition(":")
    if colon and key in FILTERS:
        return [Offer(f"{key}:{value}") for value in (*FILTERS[key].choices, *_EXAMPLES.get(key, ()))]
    return [Offer(f"{key}:") for key in FILTERS]


def _sessions(session_dir: str, start: str) -> list[Offer]:
    """Ids; or if none starts so, this project's names, for which the cache has to be loaded."""
    from xcsh.catalog.recent import completions
    from xcsh.catalog.scopes import Project
    from xcsh.catalog.stores import Stores
    from xcsh.sources.registry import AGENTS

    stores, project = Stores(session_dir, config.load(AGENTS).agents), Project(paths.cwd())
    ids = _once_each([Offer(word, about, is_id=True) for word, about in completions(stores, project, start)])
    if not start or _starting(ids, start):
        return ids
    from xcsh.catalog.query import Condition
    from xcsh.catalog.sessions import HAS_A_MESSAGE, Catalog

    rows = Catalog(stores).refresh(project).rows(project, HAS_A_MESSAGE, Condition("title != ''"))
    return _starting([Offer(one_line(row.title)) for row in rows], start) or ids
