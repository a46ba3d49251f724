"""The script that makes the README's pictures."""

import subprocess
import sys
from xml.etree import ElementTree

from tests.conftest import ROOT, need

WORDS = {
    "picker": ("retry", "Webhooks lost during outages", "claude", "codex", "gemini", "opencode", "~/shop"),
    "reader": ("worker.py", "response.status >= 500", "def backoff(attempts):"),
}


def test_the_pictures_show_a_search_and_its_hit_and_stand_alone(tmp_path):
    need("tmux", "bash")
    command = [sys.executable, "-m", "tests.pictures", "--to", tmp_path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name, words in WORDS.items():
        svg = (tmp_path / f"{name}.svg").read_text()
        shown = "".join(ElementTree.fromstring(svg).itertext())
        assert [word for word in words if word not in shown] == []
        assert [part for part in ("/tmp", "href", "<script", "<style") if part in svg] == []
        assert len(svg) < 40_000
