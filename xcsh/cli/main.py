"""The entry point of the process."""

import gc
import os
import sys


def run() -> None:
    gc.disable()  # collecting while modules and rows load costs a tenth of start-up, and frees nothing
    from xcsh.cli.dispatch import main

    for fd, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:  # or the first file opened would take the stream's number
            setattr(sys, name, open(os.open(os.devnull, os.O_RDWR), "w" if fd else "r"))  # noqa: SIM115
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    status = main(sys.argv[1:])
    os._exit(status)  # all is flushed, and freeing it object by object would only keep the user waiting
