"""A private tmux server, whose panes run a shell and are read as a user would read them."""

import os
import re
import shlex
import subprocess
import time

PATIENCE = 20
SHELL = "env PS1='$ ' HISTFILE= bash --norc --noprofile"


def eventually(check, show=lambda: ""):
    """Poll until `check` gives something true, and return that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, f"Gave up waiting.\n{show()}"
        time.sleep(0.02)
    return result


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


class Tmux:
    def __init__(self, folder):
        self.folder = folder
        settings = ["status off", "default-shell /bin/sh", "default-terminal tmux-256color", "exit-empty off"]
        (folder / "tmux.conf").write_text("".join(f"set -g {setting}\n" for setting in settings))

    def __call__(self, *arguments, stdin=None):
        command = ["tmux", "-u", "-S", self.folder / "tmux", "-f", self.folder / "tmux.conf"]
        done = subprocess.run([*command, *map(str, arguments)], input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def pane(self, command="", *, size=(100, 30), shell=SHELL):
        where = ["-x", size[0], "-y", size[1], "-c", os.getcwd()]
        pane = Pane(
            self, self("new-session", "-d", "-P", "-F", "#{pane_id}", *where, f"exec {shell}").strip()
        )
        pane.at_prompt()
        return pane.send(command) if command else pane


class Pane:
    """Its methods chain. Those that look at the screen wait for it."""

    def __init__(self, tmux, name):
        self._tmux, self._name = tmux, name

    def tmux(self, command, *arguments):
        return self._tmux(command, "-t", self._name, *arguments)

    def ask(self, variable):
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def lines(self):
        return self.screen().rstrip().split("\n")

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)
        return self

    def press(self, *keys):
        self.tmux("send-keys", *keys)
        return self

    def send(self, line):
        return self.type(line + "\r")

    def paste(self, text):
        self._tmux("load-buffer", "-", stdin=text)
        self.tmux("paste-buffer", "-p")
        return self

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)
        return self

    def until(self, check):
        eventually(check, self.screen)
        return self

    def shows(self, *texts, without=()):
        def check():
            screen = self.screen("-J")
            return all(text in screen for text in texts) and not any(text in screen for text in without)

        eventually(check, lambda: f"Wanted {texts} without {without} in:\n{self.screen()}")
        return self

    def matches(self, pattern):
        eventually(lambda: re.search(pattern, self.screen(), re.M), lambda: f"{pattern}\n{self.screen()}")
        return self

    def at_prompt(self):
        return self.until(lambda: self.lines()[-1] == "$")

    def ends_with(self, status):
        return self.at_prompt().send("echo status=$?").shows(f"status={status}\n").at_prompt()

    def child(self):
        """The process id of what the shell is running."""
        return int(subprocess.check_output(["pgrep", "-P", self.ask("pane_pid")]))

    def record(self, path):
        """From now on, every byte sent to the terminal also goes to this file."""
        path.touch()
        self.tmux("pipe-pane", f"cat >> {shlex.quote(str(path))}")
        return self

    def close(self):
        shell = self.ask("pane_pid")
        self.tmux("kill-pane")
        eventually(lambda: not is_running(shell))
