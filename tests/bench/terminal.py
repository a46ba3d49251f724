"""A program on a pseudo-terminal, timed by the bytes that it writes. Linux only: it reads /proc."""

import contextlib
import fcntl
import os
import re
import select
import signal
import struct
import termios
import time
from pathlib import Path

ROWS, COLUMNS = 40, 120
PROBE = "þ"  # No store or program shows this letter unless it was typed.
# As a real terminal would answer. Unanswered, fast-resume waits about 100 ms for the background colour.
ANSWERS = {
    b"\x1b[c": b"\x1b[?62;22c",
    b"\x1b[0c": b"\x1b[?62;22c",
    b"\x1b[5n": b"\x1b[0n",
    b"\x1b[6n": b"\x1b[1;1R",
    b"\x1b[16t": b"\x1b[6;16;8t",
    b"\x1b]10;?": b"\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
    b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\",
}
QUERY = re.compile(b"|".join(map(re.escape, ANSWERS)))
ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|[]_P][^\x07\x1b]*(?:\x07|\x1b\\)|[()].|[=>78])")
BLANK = bytes(range(33))


class Failed(Exception):
    """A trial did not do its job."""


def ink(data):
    """Drop escapes and blanks: programs differ in whether they write a space or move the cursor."""
    return ESCAPE.sub(b"", data).translate(None, BLANK)


class Terminal:
    def __init__(self, argv, env, cwd, timeout, by_lines=False):
        """`by_lines` leaves line editing on, as a shell does for a command."""
        self.master, self.slave = os.openpty()
        self.timeout, self.exited = timeout, False
        self.unread, self.tail = b"", b""
        self.longest_silence = 0
        termios.tcsetwinsize(self.slave, (ROWS, COLUMNS))
        # No echo, so a key shows only if the program draws it. No line editing, so the queue is countable.
        modes = termios.tcgetattr(self.slave)
        modes[3] &= ~termios.ECHO
        if not by_lines:
            modes[3] &= ~termios.ICANON
        termios.tcsetattr(self.slave, termios.TCSANOW, modes)
        # A session leader that opens the tty by name gets it as its controlling terminal.
        actions = [(os.POSIX_SPAWN_OPEN, 0, os.ttyname(self.slave), os.O_RDWR, 0)]
        actions += [(os.POSIX_SPAWN_DUP2, 0, 1), (os.POSIX_SPAWN_DUP2, 0, 2)]
        with contextlib.chdir(cwd):
            self.since = self.last_output = time.perf_counter()
            self.pid = os.posix_spawn(argv[0], argv, env, file_actions=actions, setsid=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        os.close(self.master)
        os.close(self.slave)
        os.waitpid(self.pid, 0)

    def _read(self, wait):
        """Whatever arrives within `wait` seconds, with terminal queries answered."""
        if time.perf_counter() - self.since > self.timeout:
            raise Failed(f"timed out after {self.timeout:g} s")
        if not select.select([self.master], [], [], wait)[0]:
            if self.exited:
                last_line = ESCAPE.sub(b"", self.tail).decode(errors="replace").strip().split("\n")[-1]
                raise Failed(f"exited: {last_line}")
            self.exited = bool(os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT))
            return b""
        data = os.read(self.master, 1 << 16)
        now = time.perf_counter()
        self.longest_silence, self.last_output = max(self.longest_silence, now - self.last_output), now
        self.tail = (self.tail + data)[-2000:]
        for query in QUERY.findall(data):
            os.write(self.master, ANSWERS[query])
        return data

    def _keys_waiting(self):
        return struct.unpack("i", fcntl.ioctl(self.slave, termios.FIONREAD, bytes(4)))[0]

    def _elapsed(self):
        return (self.last_output - self.since) * 1000

    def send(self, keys):
        """Type, and restart the clock."""
        self.unread, self.since = b"", time.perf_counter()
        os.write(self.master, keys.encode())

    def until(self, *texts, probe=False):
        """Milliseconds from the start or the last keys until all of `texts` were drawn.

        With `probe`, a key must have been drawn too. It is typed again whenever the tty's queue is empty,
        because some programs discard what was typed before they were ready.
        """
        missing = {ink(text.encode()) for text in texts} | ({PROBE.encode()} if probe else set())
        typed = 0
        while True:
            drawn = ink(self.unread)
            if not (missing := {text for text in missing if text not in drawn}):
                return self._elapsed()
            self.unread = self.unread[-32_768:]  # Bounded, for a program that prints a whole transcript.
            now = time.perf_counter()
            if PROBE.encode() in missing and now - typed > 0.005 and not self._keys_waiting():
                os.write(self.master, PROBE.encode())
                typed = now
            while (data := self._read(0.002)) == b"" and PROBE.encode() not in missing:
                pass
            self.unread += data

    def next_output(self):
        """Milliseconds from the last keys until more was drawn."""
        while not (data := self._read(0.002)):
            pass
        self.unread += data
        return self._elapsed()

    def ms_so_far(self):
        return (time.perf_counter() - self.since) * 1000

    def runs_on(self, seconds):
        """Take output for that long, or until the program exits, and tell whether it is still running."""
        deadline = time.perf_counter() + seconds
        while not self.exited and time.perf_counter() < deadline:
            self.unread += self._read(0.001)
        return not self.exited

    def until_exit(self):
        while self.runs_on(1):
            pass
        return self.ms_so_far()

    def settle(self, quiet=0.2):
        """Milliseconds until the last output before the program fell silent and idle."""
        while True:
            spent, deadline = self.cpu_ms(), time.perf_counter() + quiet
            while (left := deadline - time.perf_counter()) > 0:
                if data := self._read(left):
                    self.unread += data
                    deadline = self.last_output + quiet
            if self.cpu_ms() - spent < quiet * 1000 / 2:
                return self._elapsed()

    def cpu_ms(self):
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")

    def shared_mb(self):
        """The memory of the program and its workers now, with each shared page counted once (PSS)."""
        kilobytes, pids = 0, [self.pid]
        while pids:
            process = Path(f"/proc/{pids.pop()}")
            with contextlib.suppress(OSError):  # It has just ended.
                sizes = re.findall(r"(?m)^Pss:\s*(\d+)", (process / "smaps_rollup").read_text())
                kilobytes += sum(map(int, sizes))
                for children in process.glob("task/*/children"):
                    pids += children.read_text().split()
        return kilobytes * 1024 / 1e6

    def peak_mb(self):
        # wait4's figure would include this process's own peak, which a child inherits.
        found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        if not found:
            raise Failed("exited early")
        return int(found[1]) * 1024 / 1e6
