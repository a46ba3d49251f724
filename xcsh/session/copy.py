"""New session files made from old ones: forks and imports. The source's bytes are always kept."""

import os
import stat
from collections.abc import Iterable

from xcsh import files
from xcsh.fields import string
from xcsh.session import artifacts, context, portable
from xcsh.session.tree import Entry, Session
from xcsh.text import iso_time, parse_time

# Header fields that describe the source file rather than the conversation.
_NOT_COPIED = {
    *("type", "version", "id", "timestamp", "cwd", "createdBy", "parentSession", "title", "titleSource"),
    *("previousSessionFiles", "providerPromptCacheKey", "additionalDirectories", "branchedFrom"),
    *("unlisted", "bases", "missingBase", "lostRecords"),
    *("agent", "totalUsage"),
}


def path_in(folder: str, session: Session) -> str:
    moment = iso_time(parse_time(string(session.header.get("timestamp")))).replace(":", "-").replace(".", "-")
    return free_path(os.path.join(folder, f"{moment}_{safe_id(session)}"))


def free_path(stem: str) -> str:
    """A name under which there is neither a session nor the artifacts of one."""
    return files.free_name(
        stem, ".jsonl", lambda path: os.path.lexists(path) or os.path.lexists(path.removesuffix(".jsonl"))
    )


def safe_id(session: Session) -> str:
    """A file chose its own id, so that cannot go into a path as it is."""
    return "".join(char for char in session.id[:64] if char.isascii() and (char.isalnum() or char in "-._"))


def fork(source: Session, cwd: str, entries: Iterable[Entry]) -> Session:
    """A session in memory that holds `entries` of `source`, in a form that every agent loads."""
    extra = {key: value for key, value in source.header.items() if key not in _NOT_COPIED}
    copy = Session.new(cwd)
    copy.header.update(extra, **({"parentSession": source.path} if source.path else {}))
    for entry in entries:
        for translation in portable.translated(entry, source):
            copy.add(translation)
    _keep_model(copy, source)
    labels = copy.labels
    for target, label in source.labels.items():
        if target in copy.entries and labels.get(target, "") != label:
            copy.append("label", targetId=target, label=label)
    if copy.title != (title := source.title):
        copy.append("session_info", name=title)
    if title:
        copy.header["title"] = title
    return copy


def whole(source: Session, cwd: str) -> Session:
    """A fork with every branch."""
    others = [entry for entry in source.entries.values() if entry.id != source.leaf]
    return fork(source, cwd, others + source.branch(source.leaf)[-1:])


def take_identity(copy: Session, source: Session) -> None:
    """Make a fork pass for its source: the same id and date, and the source's own parent."""
    copy.header.pop("parentSession", None)
    kept = ("id", "timestamp", "parentSession")
    copy.header.update({key: source.header[key] for key in kept if key in source.header})


def _keep_model(copy: Session, source: Session) -> None:
    """pi resumes on whichever model was named last, so the one that the source is on must be that."""
    branch = copy.branch(copy.leaf)
    wanted = context.models(branch, source)
    last = next((entry for entry in reversed(branch) if context.named_model(entry)), None)
    if not (wanted and last):
        return
    understood = context.named_model(last) if last.role == "assistant" else context.chosen_model(last)
    if understood != wanted[0]:
        copy.append("model_change", **portable.model_fields(wanted[0]))


def save(session: Session, folder: str, source: Session) -> None:
    """Give a copy of `source` its first file. Nothing is left behind on failure."""
    path = path_in(folder, session)
    try:
        _copy_artifacts(
            artifacts.folder_of(source.path, source.owner.agent_dirs), path.removesuffix(".jsonl")
        )
        size = files.publish(path, session.lines())
    except FileExistsError:
        raise  # another process took the name, so what is there is not ours to remove
    except BaseException:
        remove(path)
        raise
    session.path, session.stamp = path, files.stamp_at(path, size)


def _copy_artifacts(source: str, target: str) -> None:
    """Links and special files are left out, since they could lead out of the store."""
    if not source or os.path.islink(source):
        return
    for folder, _, names in os.walk(source):
        for name in names:
            path = os.path.join(folder, name)
            if stat.S_ISREG(os.lstat(path).st_mode):
                with open(path, "rb", opener=files.open_regular) as file:
                    files.publish(target + path[len(source) :], files.chunks_of(file))


def remove(path: str) -> None:
    """Take back a file that `save` has just made."""
    import shutil

    files.discard(path)
    shutil.rmtree(artifacts.folder_of(path), ignore_errors=True)
