"""Starts the programs in one store's scratch HOME, with their caches in a known state."""

import os
import shlex
import shutil
import subprocess
import threading
import time
from pathlib import Path

from . import store
from .terminal import Failed, Terminal

# Each program's cache folder, and a command that fills it.
CACHES = {
    "xcsh": ("caches/xcsh", "xcsh search --all {word}"),
    "baseline": ("caches/baseline", "baseline search --all {word}"),
    "fr": (".cache/fast-resume", "fr --json {word}"),
}


class Rig:
    def __init__(self, manifest, programs, models, timeout):
        self.manifest, self.programs, self.timeout = manifest, programs, timeout
        self.home = Path(manifest["home"])
        self.warm, self.seconds_warming = set(), 0
        for folder in (".config/xcsh", ".pi/agent"):
            (self.home / folder).mkdir(parents=True, exist_ok=True)
            (self.home / folder / "models.json").write_text(models)
        (self.home / "tmp").mkdir(exist_ok=True)
        node = shutil.which("node")
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": os.pathsep.join([os.path.dirname(node), os.defpath] if node else [os.defpath]),
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "PI_OFFLINE": "1",
        }

    def fill(self, template):
        return template.format_map(self.manifest)

    def _argv(self, line):
        program, *args = shlex.split(line)
        return [str(self.programs[program]), *map(self.fill, args)]

    def _env(self, line):
        program = line.split()[0]
        if program not in ("xcsh", "baseline"):
            return self.env
        # Two versions of xcsh would replace or remove each other's cache.
        folder, _ = CACHES[program]
        return self.env | {"XDG_CACHE_HOME": str(self.home / folder)}

    def terminal(self, line, by_lines=False):
        return Terminal(self._argv(line), self._env(line), self.manifest["project"], self.timeout, by_lines)

    def run(self, line, allowed_statuses=(0,), env=None):
        """Run a command to its end, and return the milliseconds and its output."""
        argv, cwd = self._argv(line), self.manifest["project"]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        start = time.perf_counter()
        with subprocess.Popen(argv, env=self._env(line) | (env or {}), cwd=cwd, **pipes) as process:
            # Popen's own time-out polls for the exit, which would add milliseconds.
            timer = threading.Timer(self.timeout, process.kill)
            timer.start()
            output, errors = process.communicate()
            elapsed = time.perf_counter() - start
            timer.cancel()
        if elapsed > self.timeout:
            raise Failed(f"timed out after {self.timeout:g} s")
        if process.returncode not in allowed_statuses:
            last_line = errors.decode(errors="replace").strip().split("\n")[-1]
            raise Failed(f"status {process.returncode}: {last_line}")
        return elapsed * 1000, output

    def measure(self, trial):
        """Run one trial, and leave the store as it was generated."""
        try:
            self._prepare_cache(trial)
            return trial.measure(self, trial.line, *trial.args)
        finally:
            if store.restore(self.manifest):
                self.warm.clear()

    def _prepare_cache(self, trial):
        if trial.program not in CACHES:
            return
        if trial.cold:
            self.forget(trial.program)
        elif trial.program not in self.warm:
            self.fill_cache(trial.program)

    def forget(self, program):
        folder, _ = CACHES[program]
        shutil.rmtree(self.home / folder, ignore_errors=True)
        self.warm.discard(program)

    def fill_cache(self, program):
        _, line = CACHES[program]
        ms, _ = self.run(line)
        self.seconds_warming += ms / 1000
        self.warm.add(program)
