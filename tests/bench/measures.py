"""The ways to time a program. Each checks that the job was done, and returns its figures by unit."""

import re
from statistics import median

from . import server
from .terminal import Failed, ink

PAGE = 13  # hits, in a window of 40 rows
PAGE_UP, READ = "\x1b[5~", "\x1br"


def command(rig, line, expected=""):
    """Until the command exits, having printed `expected`."""
    ms, output = rig.run(line)
    if rig.fill(expected).encode() not in output:
        raise Failed(f"did not print {expected}")
    return {"ms": ms}


def visible(rig, line, expected):
    """Until `expected` is on the screen."""
    with rig.terminal(line) as terminal:
        return {"ms": terminal.until(rig.fill(expected))}


def ready(rig, line, *expected):
    """Until a typed key has taken effect and `expected` is on the screen."""
    with rig.terminal(line) as terminal:
        return {"ms": terminal.until(*map(rig.fill, expected), probe=True), "MB": terminal.peak_mb()}


def loaded(rig, line, query):
    """A picker's peak memory once it has listed everything and answered a query."""
    with rig.terminal(line) as terminal:
        terminal.until(rig.fill("{newest[name]}"))
        terminal.settle()
        terminal.send(rig.fill(query))
        terminal.until("> " + rig.fill(query))
        terminal.settle()
        return {"MB": terminal.peak_mb()}


def idle(terminal):
    """Wait until the program takes keys and has nothing left to do."""
    terminal.until(probe=True)
    terminal.settle()
    terminal.send("\x15")  # Ctrl+U clears the probe keys.
    terminal.settle()


def spread(times):
    return {"ms": median(times), "ms, worst": max(times)}


def keystrokes(rig, line, word, expected=""):
    """Each letter of a picker query: until its first page is whole, and until its last frame."""
    word, first_pages, times, drawn = rig.fill(word), [], [], b""
    with rig.terminal(line) as terminal:
        idle(terminal)
        for typed, letter in enumerate(word, 1):
            terminal.send(letter)
            ms = terminal.until("> " + word[:typed])
            while still_filling(terminal.unread):
                ms = terminal.next_output()
            first_pages.append(ms)
            times.append(terminal.settle())
            drawn += terminal.unread
    if ink(rig.fill(expected).encode()) not in ink(drawn):
        raise Failed(f"did not find {expected}")
    return {**spread(first_pages), "ms, all hits": median(times)}


def queried(rig, line, query, expected):
    """A whole query at once: until `expected` is listed, and until the search has ended."""
    with rig.terminal(line) as terminal:
        idle(terminal)
        terminal.send(rig.fill(query))
        return {"ms": terminal.until(rig.fill(expected)), "ms, done": terminal.settle()}


def at_hit(rig, line, query, *expected):
    """From the key that opens a query's first hit for reading, until the text around it is drawn."""
    with rig.terminal(line) as terminal:
        idle(terminal)
        terminal.send(rig.fill(query))
        terminal.until("> " + rig.fill(query))
        terminal.settle()
        terminal.send(READ)
        ms = terminal.until(*map(rig.fill, expected))
        terminal.settle()
        return {"ms": ms, "MB": terminal.peak_mb()}


def still_filling(output):
    """By the picker's last heading. One that has not changed is not drawn again, and was final."""
    headings = re.findall(r"(\d+)of\d+(·searching)?", ink(output).decode(errors="replace"))
    return bool(headings) and bool(headings[-1][1]) and int(headings[-1][0]) < PAGE


def enter(terminal, text):
    """Type a line, and start the clock at its Enter."""
    terminal.send(text)
    terminal.settle()
    terminal.send("\r")


def entered(rig, line, text, *expected):
    """From Enter on a line in the editor until `expected` is on the screen."""
    with rig.terminal(line) as terminal:
        idle(terminal)
        enter(terminal, rig.fill(text))
        return {"ms": terminal.until(*map(rig.fill, expected)), "MB": terminal.peak_mb()}


def scrolling(rig, line):
    """Each of ten pages up."""
    times = []
    with rig.terminal(line) as terminal:
        idle(terminal)
        for _ in range(10):
            terminal.send(PAGE_UP)
            if (ms := terminal.settle()) > 0:  # At the top nothing is drawn.
                times.append(ms)
    if not times:
        raise Failed("did not scroll")
    return spread(times)


def jumping(rig, line, before, key, expected=""):
    """One key in the transcript, after those `before`: until it is answered, and until it is done."""
    with rig.terminal(line) as terminal:
        idle(terminal)
        terminal.send(rig.fill(before))
        terminal.settle()
        terminal.send(key)
        answered, done = terminal.next_output(), terminal.settle()
        terminal.until(rig.fill(expected))
    return {"ms": answered, "ms, done": done}


def streaming(rig, line):
    """Processor time for each token, since the server sets the pace on the clock."""
    with rig.terminal(line) as terminal:
        idle(terminal)
        enter(terminal, "go on")
        terminal.until(server.FIRST)
        before = terminal.cpu_ms()
        terminal.until(server.LAST)
        return {"µs CPU": (terminal.cpu_ms() - before) * 1000 / server.TOKENS}
