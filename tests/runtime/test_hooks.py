import json

import pytest

from tests.catalog import finding
from tests.conftest import ROOT
from tests.runtime.rig import write_hook
from tests.sessions import Builder
from tests.sources import claude_store

RECORDER = """
import json, os

def note(event):
    with open(os.path.expanduser("~/events"), "a") as file:
        print(json.dumps(event), file=file)

session_before_switch = session_shutdown = session_switch = session_start = note
"""


def test_a_hook_sees_every_event_from_start_to_exit(start, home):
    write_hook("record.py", RECORDER)
    other, rig = str(Builder().chat("other").save()), start()
    first = str(rig.path)
    rig.send(f"/resume {other}")
    rig.runtime.close()
    assert [json.loads(line) for line in (home / "events").read_text().splitlines()] == [
        {"type": "session_start", "session": first, "reason": "startup", "previous": None},
        {"type": "session_before_switch", "session": first, "reason": "resume", "target": other},
        {"type": "session_shutdown", "session": first, "reason": "resume", "target": other},
        {"type": "session_switch", "session": other, "reason": "resume", "previous": None},
        {"type": "session_start", "session": other, "reason": "resume", "previous": None},
        {"type": "session_shutdown", "session": other, "reason": "quit", "target": None},
    ]


@pytest.mark.parametrize("fault", ["1 / 0", "__import__('sys').exit(3)"])
@pytest.mark.parametrize("event", ["before_switch", "shutdown", "switch", "start"])
def test_a_hook_that_raises_is_reported_and_harms_nothing(event, fault, start):
    write_hook("a.py", f"def session_{event}(event): {fault}")
    write_hook("b.py", f"def session_{event}(event): print('b ran')")
    other, rig = Builder().chat("other").save(), start()
    rig.errors, rig.notices = [], []
    rig.send(f"/resume {other}")
    assert [error.partition(":")[0] for error in rig.errors] == ["Hook a.py failed"]
    assert (rig.notices, rig.said) == (["b ran", "Resumed session"], ["other"])


def test_a_hook_file_that_does_not_load_is_named(start):
    write_hook("typo.py", "def (")
    assert start().errors[0].startswith("Hook typo.py failed: SyntaxError")


def test_only_the_before_events_can_cancel(start):
    write_hook("no.py", "session_shutdown = session_switch = lambda event: {'cancel': True}")
    assert start().runtime.new() is True


def test_a_projects_files_are_never_hooks(start, project):
    for folder in ("hooks", ".xcsh/hooks", ".config/xcsh/hooks"):
        (project / folder).mkdir(parents=True)
        (project / folder / "planted.py").write_text("open('ran', 'w').close()")
    start().send("/new")
    assert not (project / "ran").exists()


def test_the_documented_example_works(start, home, project):
    write_hook("guard.py", (ROOT / "docs/hooks.md").read_text().split("```")[1].removeprefix("python"))
    rig = start()
    (project / ".stay").touch()
    assert not rig.runtime.new()
    assert "Remove .stay to leave this session." in rig.notices
    (project / ".stay").unlink()
    assert rig.runtime.new()
    assert (home / "sessions.log").read_text().split()[::2] == ["startup", "new"]


@pytest.mark.parametrize("cancels", [True, False])
def test_resuming_another_agents_session_asks_the_hooks_once(start, cancels):
    claude_store.write("theirs", "ls", "out", "reply")
    write_hook("ask.py", f"def session_before_switch(event): print('asked'); return {{'cancel': {cancels}}}")
    rig = start()
    (row,) = finding.rows()
    assert rig.runtime.resume(row.id) is not cancels
    assert rig.notices.count("asked") == 1 and rig.runtime.handoff is None
