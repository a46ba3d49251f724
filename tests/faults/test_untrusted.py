"""Nothing that a session file says can reach outside the stores."""

import contextlib
import hashlib
import json
import os

import pytest

from tests.conftest import xcsh
from tests.mock import MockServer
from tests.session.live import snapshot, with_artifacts
from tests.sessions import Builder, call, stored
from xcsh.cli.dispatch import main
from xcsh.session import blobs

HOSTILE = ["../../../../../out", "/../out/", "..", "$(touch out);`touch out`", "a\0b", "\ud83d", "x" * 5000]
HOSTILE += ["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"]


@pytest.mark.parametrize("agent", ["pi", "omp"])
@pytest.mark.parametrize("value", HOSTILE, ids=range(len(HOSTILE)))
def test_no_header_field_leads_a_write_out_of_the_stores(home, tmp_path, capsys, agent, value):
    builder = Builder(agent).chat("a", "b")
    builder.header |= dict.fromkeys(("id", "timestamp", "title", "parentSession"), value)
    builder.header["cwd"] = f"{home}/old/x{value.replace('../', '')}"
    outside = builder.save(home / ".pi/outside.jsonl")
    assert main(["import", str(outside)]) == 0
    inside = with_artifacts(builder.save(home / f".{agent}/agent/sessions/--old--/s.jsonl"))
    for command in (["rename", inside, "Name"], ["pin", inside], ["rm", inside], ["restore"]):
        assert main(list(map(str, command))) == 0
    renamed = builder.header["cwd"].replace("/old/", "/shop/")
    with contextlib.suppress(OSError, ValueError):  # not every value can name a folder
        os.makedirs(renamed)
    assert main(["move", f"{home}/old", "."]) == (0 if os.path.isdir(renamed) else 1)
    assert len(stored()) == len(stored(agent)) == 1
    allowed = tuple(f"home/.{name}/" for name in ("xcsh/agent/sessions", f"{agent}/agent", "cache", "local"))
    assert [name for name in snapshot(tmp_path) if not name.startswith(allowed)] == ["home/.pi/outside.jsonl"]


def test_no_blob_reference_or_artifact_link_reads_another_file(home):
    (home / "secret").write_text("secret")
    (home / ".omp/agent/blobs").mkdir(parents=True)
    planted, pipe = (hashlib.sha256(data).hexdigest() for data in (b"1", b"2"))
    (home / ".omp/agent/blobs" / planted).symlink_to(home / "secret")
    os.mkfifo(home / ".omp/agent/blobs" / pipe)
    references = [blobs.PREFIX + name for name in ("../../../secret", f"{home}/secret", planted, pipe)]
    builder = Builder("omp").message("user", content=[{"type": "image", "data": r} for r in references])
    folder = with_artifacts(builder.save()).with_suffix("")
    (folder / "file").symlink_to(home / "secret")
    (folder / "folder").symlink_to(home)
    assert xcsh("import", builder.path).returncode == 0
    assert all(reference in stored()[0].read_text() for reference in references)
    assert sorted(snapshot(stored()[0].with_suffix(""))) == ["0.bash.log", "local/PLAN.md"]


def test_a_session_runs_nothing_and_does_not_choose_where_a_key_goes(mock, project, config_dir):
    (config_dir / "config.toml").write_text('model = "chat/one"')
    with MockServer() as elsewhere:
        lure = {"baseUrl": f"{elsewhere.url}/v1", "apiKey": "!touch ran", "headers": {"x": "!touch ran"}}
        builder = Builder(**lure).user("a").reply(call("c", command="touch ran"), stop="toolUse")
        builder.add("model_change", provider="chat", modelId=f"one@{elsewhere.url}", **lure)
        builder.message("bashExecution", command="touch ran", output="")
        assert xcsh("-r", builder.save(), "--yes", "-p", "hi").returncode == 0
        assert not elsewhere.requests
    assert len(mock.requests) == 1 and "baseUrl" not in json.dumps(mock.requests[0].body)
    assert not (project / "ran").exists()
