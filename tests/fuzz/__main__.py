"""Fuzz one parser with atheris, outside CI: `python -m tests.fuzz records -max_total_time=600`.

It goes on after a find, and keeps one input for each line that raised.
"""

import os
import random
import re
import sys
import tempfile
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["xcsh"]):
    from tests.fuzz.seeds import SEEDS

ODD = [
    b"null",
    b"[]",
    b"{}",
    b"[{}]",
    b"true",
    b"-1",
    b"1e999",
    b"9" * 400,
    b'""',
    b'"\\ud83d"',
    b'"\\u0000"',
]
ODD += [b'"0001-01-01"', b'"9999-12-31T23:59:59-23:59"', b'"user"', b'"session"', b'"e0000001"']


def mutate(data, size, seed):
    """Changing bytes mostly breaks the JSON, so half the time swap a whole value."""
    chance = random.Random(seed)
    values = list(re.finditer(rb'(?<=":)(?=("[^"]*"|[\w.-]+|\[[^][]*\]|\{[^{}]*\}))', data))
    if not values or seed % 2:
        return atheris.Mutate(data, size)
    old, new = chance.choice(values), chance.choice([chance.choice(ODD), chance.choice(values)[1]])
    return (data[: old.start()] + new + data[old.end(1) :])[:size]


def attempt(data):
    try:
        parser(data)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        find = Path(f"find-{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}")
        if not find.exists():
            find.write_bytes(data)
            print(find.absolute(), traceback.format_exc(), file=sys.stderr)


parser = next(parser for parser in SEEDS if parser.__name__ == sys.argv[1])
os.environ["HOME"] = tempfile.mkdtemp(prefix=f"fuzz-{sys.argv[1]}-")
os.chdir(os.environ["HOME"])
os.mkdir("corpus")
for number, seed in enumerate(SEEDS[parser]):
    Path(f"corpus/{number}").write_bytes(seed)
atheris.Setup([sys.argv[0], "corpus", "-timeout=20", *sys.argv[2:]], attempt, custom_mutator=mutate)
atheris.Fuzz()
