"""One session file: its records, tree and context, and every way to write one."""
