"""Short ways to open, read and continue a session."""

from pathlib import Path

from tests.sessions import said, text
from xcsh.catalog.stores import Stores
from xcsh.session.context import Context
from xcsh.session.writer import Writer


def load(path):
    """With its owner's rules."""
    stores = Stores()
    return stores.load(stores.row_at(str(path)))


def opened(builder):
    return load(str(builder.save()))


def context(builder):
    return Context(opened(builder))


def turns(path):
    return said(Context(load(str(path))).messages())


def writer_of(path):
    """Its notices gather in `notices`."""
    writer = Writer(load(str(path)), str(Path.home() / "spare"))
    writer.notices = []
    writer.report = writer.notices.append
    return writer


def say(writer, words):
    writer.append("message", message={"role": "user", "content": [text(words)], "timestamp": 1})
    writer.flush()


def with_artifacts(path):
    (path.with_suffix("") / "local").mkdir(parents=True)
    (path.with_suffix("") / "0.bash.log").write_text("output")
    (path.with_suffix("") / "local/PLAN.md").write_text("plan")
    return path


def snapshot(folder):
    """The bytes and mtime of each file under a folder."""
    found = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {str(path.relative_to(folder)): (path.read_bytes(), path.stat().st_mtime_ns) for path in found}


def rename_file(path, name):
    Stores().rename(Stores().row_at(path), name)
