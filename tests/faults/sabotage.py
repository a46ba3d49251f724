"""Runs a job in a child process in which chosen changes to the disk fail, or kill it."""

import builtins
import errno
import io
import os
import signal
import sys
import traceback

CHANGES = ("write", "fsync", "link", "symlink", "unlink", "rename", "replace", "mkdir", "rmdir", "utime")
UNHARMED = 77


def in_child(job):
    """The job's status, or minus the signal that ended it."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(120)
        os._exit(job() or 0)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        os._exit(99)


def intercept(before, put=setattr):
    """Call `before(name, arguments)` ahead of every change, including those that file objects make."""

    def wrapped(name, real):
        def call(*arguments, **options):
            if name != "open" or arguments[1] & (os.O_WRONLY | os.O_RDWR):
                before(name, arguments)
            return real(*arguments, **options)

        return call

    class Raw(io.FileIO):
        def write(self, data):
            return os.write(self.fileno(), data)

    def opened(file, mode="r", *rest, real=open, **options):
        if mode not in ("wb", "ab", "r+b"):
            return real(file, mode, *rest, **options)
        return io.BufferedWriter(Raw(file, mode, opener=lambda path, flags: os.open(path, flags, 0o666)))

    for name in (*CHANGES, "open"):
        put(os, name, wrapped(name, getattr(os, name)))
    put(builtins, "open", opened)


def sabotaged(job, point, how):
    """At its change number `point` the job is killed, fails once, or finds the disk full from then on."""
    write, seen = os.write, []

    def before(name, arguments):
        seen.append(name)
        if len(seen) == point and name == "write":
            write(arguments[0], arguments[1][: len(arguments[1]) // 2])
        if len(seen) == point and how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if len(seen) == point or (len(seen) > point and how == "full" and name in ("write", "mkdir", "link")):
            raise failure(errno.ENOSPC if how == "full" else errno.EIO)

    def run():
        intercept(before)
        status = job()
        return status if len(seen) >= point else UNHARMED

    return in_child(run)


def failure(code):
    return OSError(code, os.strerror(code))


def trash_on_another_disk(monkeypatch):
    def wrapped(real):
        def call(source, target, **options):
            if ("/trash/" in str(source)) != ("/trash/" in str(target)):
                raise failure(errno.EXDEV)
            return real(source, target, **options)

        return call

    for name in ("rename", "link"):
        monkeypatch.setattr(os, name, wrapped(getattr(os, name)))
