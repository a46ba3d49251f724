"""Times xcsh beside pi and fast-resume on generated stores: `python -m tests.bench --help`."""
