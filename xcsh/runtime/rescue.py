"""Turns that their own file will not take go to a new one, wherever that can be written."""

import tempfile

from xcsh import paths
from xcsh.errors import XcshError, describe
from xcsh.session.writer import Writer


def rescue(writer: Writer, usual_folder: str, cause: Exception) -> str:
    """Returns what to tell the user."""
    for folder in (usual_folder, paths.user_dir("state", "rescued"), ""):
        try:
            writer.save_elsewhere(folder or tempfile.mkdtemp(prefix="xcsh-"))
        except OSError:
            continue
        return f"Not saved: {describe(cause)}. The whole session is in {writer.session.path}"
    raise XcshError(f"The last turns cannot be saved: {describe(cause)}") from None
