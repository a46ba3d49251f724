import subprocess

from tests.conftest import one_line_error, xcsh, xcsh_json
from tests.sessions import Builder


def columns_of(*arguments):
    return [line.split("\t") for line in xcsh(*arguments, "--tsv").stdout.splitlines()]


def test_tsv_has_fixed_columns_with_the_whole_id_first_and_no_header():
    builder = Builder(title="Named").chat("asked about cabbages", "answered")
    path = builder.save()
    expected = [builder.id, builder.entries[-1]["timestamp"], "pi", "2", "Named", builder.cwd, str(path)]
    assert columns_of("list") == [expected]
    assert columns_of("search", "cabbages") == [[*expected, "asked about cabbages"]]


def test_tsv_is_one_line_for_each_session_whatever_it_holds():
    odd = "a\tb\x1b[2J\r\x0b\x85\u2028c\nd"
    Builder(title=odd, cwd="/two  spaces\tand\na line", id="odd\tid").user(f"cabbages {odd}").save()
    (listed,), (found,) = columns_of("list", "--all"), columns_of("search", "--all", "cabbages")
    assert (len(listed), len(found)) == (7, 8)
    assert "".join(found).isprintable()
    assert listed[5] == "/two  spaces and a line"


def test_json_and_tsv_exclude_each_other():
    assert one_line_error(xcsh("list", "--json", "--tsv"), 2) == "Give only one of --json and --tsv."


def test_the_resume_command_follows_the_settings_and_runs_without_a_shell(home, config_dir):
    program = home / "stand in"
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    program.chmod(0o755)
    (config_dir / "config.toml").write_text('[handoff]\npi = ["~/stand in", "{id}", "{path}"]\n')
    builder = Builder().user("asked")
    path = builder.save()
    (row,) = xcsh_json("list")
    assert subprocess.check_output(row["resume_command"], text=True).splitlines() == [builder.id, str(path)]


def test_the_resume_command_carries_the_variables_that_the_agent_needs(monkeypatch):
    path = Builder("omp").user("asked").save()
    monkeypatch.setenv("OMP_PROFILE", "work")
    (row,) = xcsh_json("list")
    assert row["resume_command"][:5] == ["env", "OMP_PROFILE=default", "omp", "--resume", str(path)]


def test_there_is_no_resume_command_for_a_file_that_its_agent_would_erase():
    path = Builder().user("asked").save()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    assert [row["resume_command"] for row in xcsh_json("list")] == [None]
