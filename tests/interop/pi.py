"""Reads and writes session files through an installed pi's own code, offline and in a scratch home."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

_SCRIPT = Path(__file__).with_name("load.mjs")


def find_pi():
    """The pi executable on PATH; None if there is none, or if its session code cannot be imported."""
    executable = shutil.which("pi")
    return executable if executable and _session_module(executable) and shutil.which("node") else None


def load(paths, home):
    """What pi makes of each file. It gets copies, because it migrates old files in place."""
    with tempfile.TemporaryDirectory() as scratch:
        copies = [shutil.copyfile(path, f"{scratch}/{index}.jsonl") for index, path in enumerate(paths)]
        return _run("load", copies, home)


def rename(path, name, home):
    _run("rename", [os.path.abspath(path), name], home)


def start_appender(path, count, home):
    """Start pi appending `pi turn N` and `pi reply N`, from 1 to `count`. The caller waits for it."""
    return _start("append", [os.path.abspath(path), count], home)


def _session_module(executable):
    candidates = (folder / "dist/core/session-manager.js" for folder in Path(executable).resolve().parents)
    return next((path for path in candidates if path.is_file()), None)


def _start(command, arguments, home, **options):
    executable = find_pi()
    if executable is None:
        raise RuntimeError("pi and node must be on PATH")
    os.makedirs(home, exist_ok=True)
    # Built from nothing, so that no key or setting of the developer's reaches pi.
    env = {"PATH": os.environ["PATH"], "HOME": os.path.abspath(home), "PI_OFFLINE": "1"}
    argv = ["node", _SCRIPT, _session_module(executable), command]
    with tempfile.TemporaryFile() as stdin:
        stdin.write(json.dumps(arguments).encode())
        stdin.seek(0)
        return subprocess.Popen(argv, stdin=stdin, cwd=home, env=env, **options)


def _run(command, arguments, home):
    with _start(command, arguments, home, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            output, errors = process.communicate(timeout=120)
        finally:
            process.kill()
    if process.returncode:
        raise RuntimeError(f"pi failed to {command}: {errors.decode(errors='replace')}")
    return json.loads(output)
