"""`xcsh convert`, with xcsh's own sources to read the copies. tests/interop has the real agents."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.conftest import one_line_error, xcsh, xcsh_json, xcsh_short_of_space
from tests.sessions import Builder, call, records_of, said, text
from xcsh.catalog.stores import Stores
from xcsh.cli.complete import complete
from xcsh.config import Settings
from xcsh.runtime.converting import convert
from xcsh.session.context import Context
from xcsh.sources.writers import AGENTS
from xcsh.sources.writers.conversation import LEAD_IN

in_each_file_store = pytest.mark.parametrize("agent", [agent for agent in AGENTS if agent != "opencode"])


def source(**options):
    built = Builder("xcsh", **options).user("list it").reply("Looking.", call("c1", command="ls"))
    return built.result("c1", "notes.txt").reply("One file.")


def carried(path, agent):
    stores = Stores()
    return convert(stores, stores.row_at(str(path)), agent, Settings())


def messages(row):
    return list(Context(Stores().load(row)).messages())


def program(home, monkeypatch, name, script):
    """A stand-in for an agent, and the only one on PATH."""
    path = home / "bin" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    monkeypatch.setenv("PATH", str(path.parent))


@in_each_file_store
def test_the_copy_has_the_history_the_name_and_the_folder_and_is_private(agent, home, project, monkeypatch):
    built = source(title="Files")
    path = built.save()
    monkeypatch.chdir(home)
    row, left_out, is_new = carried(path, agent)
    assert (row.agent, row.title, row.cwd, left_out, is_new) == (agent, "Files", str(project), [], True)
    copied = messages(row)
    assert said(copied) == ["list it", "Looking.", "notes.txt", "One file."]
    assert copied[1]["content"][1] == call("c1", command="ls")
    assert os.stat(row.path).st_mode & 0o077 == Path(row.path).parent.stat().st_mode & 0o077 == 0
    assert path.read_bytes() == built.bytes()


@in_each_file_store
def test_only_a_changed_source_makes_another_copy(agent, home):
    built = source()
    first = carried(built.save(), agent).row
    shutil.rmtree(home / ".local")
    with open(first.path, "a") as copy:
        print('{"type":"later","id":"later"}', file=copy)
    again = carried(built.path, agent)
    assert (again.row.path, again.is_new) == (first.path, False)
    built.grow(lambda more: more.user("more"))
    changed = carried(built.path, agent)
    assert changed.is_new and changed.row.id != first.id


def test_two_conversions_at_once_make_one_copy():
    command = ["xcsh", "convert", source().save(), "--to", "pi"]
    running = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(3)]
    assert len({process.communicate()[0] for process in running}) == 1
    assert len(xcsh_json("list")) == 2


@in_each_file_store
def test_the_json_is_the_lists_row_and_the_same_agent_gets_no_copy(agent):
    row = xcsh_json("convert", source().save(), "--to", agent)
    assert xcsh_json("convert", row["id"], "--to", agent) == row
    assert [listed for listed in xcsh_json("list") if listed["agent"] == agent] == [row]


@in_each_file_store
def test_a_prompt_that_looks_injected_comes_back(agent):
    prompts = [
        "<command-name>/x</command-name>",
        "# AGENTS.md instructions are wrong",
        "/etc is full",
        "? why",
    ]
    prompts += ["<environment_context>a</environment_context>", "<system-reminder>b</system-reminder> c"]
    prompts += [
        "[Request interrupted by user] why",
        "<session_context>d",
        "<state_snapshot>e",
        "<bash-input>f",
    ]
    built = Builder("xcsh")
    for prompt in prompts:
        built.user(prompt).reply("ok")
    back = carried(carried(built.save(), agent).row.path, "omp").row
    assert [words.removeprefix(LEAD_IN) for words in said(messages(back))[::2]] == prompts


@in_each_file_store
@pytest.mark.parametrize("variable", ["ANTHROPIC_API_KEY", "GEMINI_API_KEY"])
def test_a_known_key_is_not_carried(agent, variable, monkeypatch):
    key = "sk-ant-0123456789abcdef"
    monkeypatch.setenv(variable, key)
    built = Builder("xcsh", title=f"Use {key}").user(key).reply(call("c", command=f"echo {key}"))
    row, left_out, _ = carried(built.result("c", key).save(), agent)
    assert key not in Path(row.path).read_text()
    assert left_out == ["3 API keys"]


@in_each_file_store
def test_images_and_odd_text_make_a_file_that_a_strict_parser_reads(agent):
    picture = {"type": "image", "mimeType": "image/png", "data": "AAAA"}
    built = Builder("xcsh").message("user", content=[text("a\ud800\u2028b"), picture])
    row = carried(built.reply(call("c", command="x\udc00")).save(), agent).row
    assert "\\ud" not in Path(row.path).read_text()
    assert messages(row)[0]["content"] == [text("a\u2028b"), picture]


def test_what_is_left_out_is_said():
    built = Builder("xcsh").chat("old", "reply", "given up").at(1)
    built.add("compaction", summary="The gist", firstKeptEntryId="none").user("new")
    built.reply({"type": "thinking", "thinking": "hm", "thinkingSignature": "sealed"}, "yes")
    done = xcsh("convert", built.reply("cut", stop="error").result("none", "x").save(), "--to", "pi")
    assert done.stderr == (
        "Left out: 1 compacted or cleared prompt, 1 abandoned prompt, 1 thinking block, "
        "1 failed or interrupted answer, 1 stray tool result.\n"
    )
    copy = Path(done.stdout.split()[-1]).read_text()
    assert "The gist" in copy and "sealed" not in copy


def test_the_printed_command_runs_the_agent_in_the_sessions_folder(home, monkeypatch):
    (folder := home / "it's $HOME").mkdir()
    program(home, monkeypatch, "claude", 'pwd; echo "$@"')
    path = source(cwd=folder).save()
    pasted = subprocess.check_output(
        ["/bin/sh", "-c", xcsh("convert", path, "--to", "claude").stdout], text=True
    )
    assert pasted == f"{folder}\n--resume {carried(path, 'claude').row.id}\n"


def test_a_session_whose_folder_is_gone_is_copied_to_this_one(home, project):
    path = source(cwd=home / "gone").save()
    assert xcsh("convert", path, "--to", "codex").stdout.startswith("codex resume ")
    assert carried(path, "codex").row.cwd == str(project)


@pytest.mark.parametrize(
    ("agent", "variable"),
    [
        ("pi", "PI_CODING_AGENT_DIR"),
        ("claude", "CLAUDE_CONFIG_DIR"),
        ("codex", "CODEX_HOME"),
        ("gemini", "GEMINI_CLI_HOME"),
    ],
)
def test_the_copy_goes_to_a_store_that_was_moved(agent, variable, home, monkeypatch):
    monkeypatch.setenv(variable, str(home / "moved"))
    assert carried(source().save(), agent).row.path.startswith(f"{home}/moved/")


def test_codex_gets_the_provider_that_the_user_has_set(home):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text('profile = "work"\n[profiles.work]\nmodel_provider = "azure"')
    assert records_of(carried(source().save(), "codex").row.path)[0]["payload"]["model_provider"] == "azure"


def test_gemini_gets_the_copy_in_the_folder_that_it_has_for_the_project(home, project):
    for name, owner in (("shop", "/elsewhere/shop"), ("shop-1", project)):
        (home / ".gemini/tmp" / name).mkdir(parents=True)
        (home / ".gemini/tmp" / name / ".project_root").write_text(str(owner))
    assert "/tmp/shop-1/chats/" in carried(source().save(), "gemini").row.path


@in_each_file_store
def test_a_full_disk_leaves_no_part_of_a_copy(agent):
    path = source().user("long " * 5000).save()
    assert "File too large" in one_line_error(xcsh_short_of_space(4096, "convert", path, "--to", agent))
    assert [row["path"] for row in xcsh_json("list")] == [str(path)]


def test_opencode_must_be_installed(home, monkeypatch):
    program(home, monkeypatch, "other", "")
    assert "no opencode is on PATH" in one_line_error(xcsh("convert", source().save(), "--to", "opencode"))


@pytest.mark.parametrize(
    ("version", "importer"), [("1.19.5", "import"), ("opencode v2.2.5", "session import")]
)
def test_a_failed_import_is_taken_back(version, importer, home, monkeypatch):
    script = f"""case $1 in --version) echo {version};; debug) echo '{{}}';;
        *) echo "$@" >> ~/calls; echo no room >&2; exit 1;; esac"""
    program(home, monkeypatch, "opencode", script)
    assert one_line_error(xcsh("convert", source().save(), "--to", "opencode")) == "opencode failed: no room"
    imported, deleted = (home / "calls").read_text().splitlines()
    assert imported.startswith(importer) and deleted.startswith("session delete")
    assert list((home / "tmp").iterdir()) == []


@pytest.mark.parametrize(
    ("settings", "model"), [('{"model": "set/a/b"}', ["set", "a/b"]), ("{}", ["last", "used"])]
)
def test_opencode_1_goes_on_with_a_model_that_the_user_chose(settings, model, home, monkeypatch):
    (state := home / ".local/state/opencode").mkdir(parents=True)
    (state / "model.json").write_text('{"recent": [{"providerID": "last", "modelID": "used"}]}')
    script = f"case $1 in --version) echo 1.1.0;; debug) echo '{settings}';; *) /bin/cp $2 ~/given;; esac"
    program(home, monkeypatch, "opencode", script)
    assert "is not in its store" in one_line_error(xcsh("convert", source().save(), "--to", "opencode"))
    assert list(json.loads((home / "given").read_text())["messages"][0]["info"]["model"].values()) == model


def test_mistakes_are_named():
    path = Builder().save()
    assert "needs --to" in one_line_error(xcsh("convert", path), 2)
    assert '"crush" is not an agent; use pi' in one_line_error(xcsh("convert", path, "--to", "crush"), 2)
    assert "no messages" in one_line_error(xcsh("convert", path, "--to", "omp"))


def test_the_agents_are_completed():
    assert complete("bash", ["convert", "x", "--to", ""]) == list(AGENTS)
