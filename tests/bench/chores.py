"""Measures of jobs that need the store or the cache changed first. The rig undoes that afterwards."""

import tempfile
import uuid
from pathlib import Path

from .measures import command, idle
from .terminal import Failed

BATCH = 200
OTHER_AGENTS = 8  # all but pi and xcsh
CTRL_C, MARK_ALL, DELETE, UNDO = "\x03", "\x1ba", "\x1bk", "\x1bz"


def grown(rig, line, expected):
    """A command, just after a turn was appended to the 500 kB session."""
    with open(rig.fill("{medium[path]}"), "a", encoding="utf-8") as file:
        file.write(rig.fill("{growth}"))
    return command(rig, line, expected)


def first_read(rig, line, expected):
    """A command on a terminal, without a cache: once whole, and once stopped half way and run again."""
    peak = 0
    with rig.terminal(line, by_lines=True) as terminal:
        while terminal.runs_on(0.05):
            peak = max(peak, terminal.shared_mb())
        whole, silent = terminal.ms_so_far(), terminal.longest_silence * 1000
        terminal.until(rig.fill(expected))
    rig.forget(line.split()[0])
    with rig.terminal(line, by_lines=True) as terminal:
        terminal.runs_on(whole / 2000)
        terminal.send(CTRL_C)
        stopped = terminal.until_exit()
    rest = command(rig, line, expected)["ms"]
    return {"MB": peak, "ms silent": silent, "ms to stop": stopped, "% left after half": 100 * rest / whole}


def marking(rig, line, expected):
    """Until the command exits. It needs a terminal, and shows its work only in the bookmark."""
    with rig.terminal(line) as terminal:
        ms = terminal.until_exit()
    stored = (path.read_text() for path in (rig.home / ".xcsh").rglob("*") if path.is_file())
    if not any(rig.fill(expected) in text for text in stored):
        raise Failed("marked nothing")
    return {"ms": ms}


def absent_agents(rig, line):
    """What looking for every agent's store adds in an empty HOME. The least of many, for it is small."""
    with tempfile.TemporaryDirectory(dir=rig.home / "tmp") as empty:
        env = {"HOME": empty, "XDG_CACHE_HOME": f"{empty}/cache"}
        ways = {line: [], f"{line} --session-dir {empty}": []}
        for _ in range(10):
            for way, times in ways.items():
                ms, _output = rig.run(way, allowed_statuses=(0, 1), env=env)
                times.append(ms)
    looking, not_looking = map(min, ways.values())
    return {"ms each": (looking - not_looking) / OTHER_AGENTS}


def copies(rig):
    """A batch of new sessions, by id, which a search for `grown_word` finds. The cache has them already."""
    newest = rig.manifest["newest"]
    text = Path(newest["path"]).read_text("utf-8").replace(newest["name"], rig.manifest["grown_word"])
    made = {}
    for _ in range(BATCH):
        copy_id = str(uuid.uuid4())
        made[copy_id] = Path(newest["path"].replace(newest["id"], copy_id))
        made[copy_id].write_text(text.replace(newest["id"], copy_id), "utf-8")
    return made


def expect_present(paths, count):
    if (present := sum(path.exists() for path in paths)) != count:
        raise Failed(f"left {present} of {BATCH}")


def removing(rig, line):
    """One `rm` of a batch, and the `restore` that brings it back."""
    program, made = line.split()[0], copies(rig)
    rig.fill_cache(program)
    removed, _ = rig.run(f"{line} {' '.join(made)}")
    expect_present(made.values(), 0)
    restored, _ = rig.run(f"{program} restore")
    expect_present(made.values(), BATCH)
    return {"ms": removed, "ms, restore": restored}


def removing_marked(rig, line):
    """The same in the picker: from the answer to its question, and from the key that undoes it."""
    made = copies(rig)
    rig.fill_cache(line.split()[0])
    with rig.terminal(line) as terminal:
        idle(terminal)
        for keys in (rig.fill("{grown_word}"), MARK_ALL, DELETE, "y"):
            terminal.send(keys)
            terminal.next_output()
            removed = terminal.settle()
        expect_present(made.values(), 0)
        terminal.send(UNDO)
        terminal.next_output()
        restored = terminal.settle()
    expect_present(made.values(), BATCH)
    return {"ms": removed, "ms, restore": restored}
