"""What is left until after the first keys."""

import subprocess
import sys

from tests.sessions import Builder
from xcsh.session.load import load


def output_of(*lines):
    script = "\n".join(["import sys", "from xcsh.imports import put_off", *lines])
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout


def test_urwid_loads_without_asyncio_and_can_still_use_it():
    shown = output_of(
        "with put_off({'asyncio': ()}): import urwid",
        "print('asyncio' in sys.modules)",
        "import asyncio",
        "loop = urwid.AsyncioEventLoop(loop=asyncio.new_event_loop())",
        "def leave(): print('ran'); raise urwid.ExitMainLoop",
        "loop.alarm(0, leave); loop.run()",
    )
    assert shown.split() == ["False", "ran"]


def test_a_module_that_is_used_at_once_or_was_loaded_before_is_the_real_one():
    shown = output_of(
        "with put_off({'json': ()}): from json.decoder import JSONDecoder; import json",
        "with put_off({'json': ()}): import json as again",
        "print(again is json is sys.modules['json'], json.dumps(1))",
    )
    assert shown.split() == ["True", "1"]


def test_a_cost_added_up_in_steps_counts_each_reply_once():
    builder = Builder()
    for _ in range(5):
        builder.user("go").message("assistant", content=[], usage={"cost": {"total": 0.25}})
    session = load(str(builder.save()))
    session.add_up_cost(3)
    assert session.uncosted == 7
    assert session.cost == 1.25
    session.append("message", message={"role": "assistant", "usage": {"cost": {"total": 1}}})
    assert (session.cost, session.uncosted) == (2.25, 0)


def test_the_user_folders_are_found_without_loading_what_only_other_callers_need():
    shown = output_of(
        "from xcsh import paths",
        "print(paths.user_dir('cache').endswith('xcsh-sessions'), 'ipaddress' in sys.modules)",
        "import pathlib, tempfile",
        "print(pathlib.Path('/a b').as_uri(), bool(tempfile.gettempdir()))",
    )
    assert shown.split() == ["True", "False", "file:///a%20b", "True"]
