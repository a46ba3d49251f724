"""Which session opens, and in which folder."""

import os

import pytest

from tests.runtime.rig import session_files
from tests.sessions import Builder, messages_of, records_of, said, stored
from xcsh.errors import XcshError


def visit(start, *arguments, lines=()):
    rig = start(*arguments)
    rig.send(*lines)
    history = rig.said
    rig.runtime.close()
    return history, rig.notices


def test_continue_takes_this_terminals_session_else_the_newest(mock, start, monkeypatch):
    older = Builder().chat("older").save()
    Builder().chat("newer").save()
    Builder().save()
    visit(start, "-r", older)
    assert visit(start, "-c") == (["older"], ["Continuing this terminal's last session.", "Resumed session"])
    monkeypatch.setenv("TERM_SESSION_ID", "second")
    history, notices = visit(start, "-c")
    assert history == ["newer"]
    assert "the project's newest session" in notices[0]


def test_continue_never_goes_back_past_new(mock, start):
    visit(start, lines=["before", "/new"])
    assert [visit(start, "-c")[0] for _ in range(2)] == [[], []]
    visit(start, "-c", lines=["after"])
    assert visit(start, "-c")[0] == ["after", "ack 2"]


def test_starting_and_leaving_without_a_word_keeps_the_bookmark(mock, start):
    older = Builder().chat("older").save()
    Builder().chat("newer").save()
    visit(start, "-r", older)
    visit(start, lines=["/thinking low", "/help"])
    assert (visit(start, "-c")[0], stored()) == (["older"], [])


def test_continue_with_nothing_to_continue_says_so(start):
    assert visit(start, "-c") == ([], ["New session: this project has none to continue."])


def test_a_bookmark_that_cannot_be_written_is_not_fatal(mock, start, home):
    (home / ".xcsh/agent").mkdir(parents=True)
    (home / ".xcsh/agent/terminal-sessions").write_text("in the way")
    assert visit(start, lines=["/new", "hello"])[0] == ["hello", "ack 1"]


def test_the_first_session_ever_can_be_resumed_without_a_restart(mock, start):
    rig = start()
    rig.send("hello", "/new", f"/resume {rig.live.session.id}")
    assert rig.said == ["hello", "ack 1"]


def test_a_relative_session_dir_stays_put_when_the_folder_changes(foreign, mock, start, project):
    rig = start("--session-dir", "flat", "-r", foreign.path)
    rig.send("/new", "hello")
    assert (rig.path.parent, stored()) == (project / "flat", [])


def test_continue_offers_to_relink_a_renamed_project(start, home, project):
    Builder(cwd=home / "gone/shop").chat("stranded").save()
    rig = start("-c", answers=["Relink"])
    assert (rig.said, rig.live.session.cwd) == (["stranded"], str(project))


@pytest.fixture
def foreign(home):
    (home / "lab").mkdir()
    builder = Builder(cwd=home / "lab").chat("there", "yes")
    builder.save()
    return builder


@pytest.mark.parametrize("how", ["asked", "--cd", "path", "/resume"])
def test_working_there_moves_folder_store_and_bookmark_together(how, foreign, mock, start):
    arguments = {
        "asked": ["-r", foreign.id],
        "--cd": ["-r", foreign.id, "--cd"],
        "path": ["-r", foreign.path],
    }
    rig = start(*arguments.get(how, []), answers=["Work there"])
    rig.send(*[f"/resume {foreign.id}"] * (how == "/resume"), "!pwd")
    assert len(rig.questions) == (how in ("asked", "/resume"))
    assert (rig.path, rig.shown[-1]["output"]) == (foreign.path, f"{foreign.cwd}\n")
    rig.send("/new", "hello")
    rig.runtime.close()
    assert records_of(*stored())[0]["cwd"] == os.getcwd() == foreign.cwd
    assert "this terminal's" in start("-c").notices[0]


def test_a_session_of_another_project_can_be_forked_into_this_one(foreign, start, project):
    rig = start("-r", foreign.id, answers=["Fork"])
    assert (rig.said, stored()) == (["there", "yes"], [rig.path])
    assert records_of(rig.path)[0]["cwd"] == os.getcwd() == str(project)


@pytest.mark.parametrize("answer", ["Cancel", None])
def test_cancelling_names_the_other_project(answer, foreign, start):
    with pytest.raises(XcshError) as error:
        start("-r", foreign.id, answers=[answer])
    assert str(error.value) == f'Session "{foreign.id}" is in another project ({foreign.cwd})'


def test_with_no_terminal_the_question_fails_and_names_the_flags(foreign, start):
    with pytest.raises(XcshError, match=r"is in another project \(.*lab\).*--cd.*--fork"):
        start("-r", foreign.id, can_ask=False)


def test_a_session_whose_folder_is_gone_opens_here(foreign, start, project):
    os.rmdir(foreign.cwd)
    assert "is gone; working here" in visit(start, "-r", foreign.path)[1][0]
    rig = start("-r", foreign.id, answers=["Work here"])
    assert (rig.path, rig.live.cwd) == (foreign.path, str(project))


def test_an_ambiguous_prefix_opens_the_picker_on_the_candidates(start):
    for name in ("abc1", "abc2", "xyz"):
        Builder(id=name).chat(name).save()
    assert start("-r", "ABC", answers=["accept"]).questions == [("picker", ["abc2", "abc1"])]
    with pytest.raises(XcshError, match=r"ambiguous.*abc2.*abc1"):
        start("-r", "abc", can_ask=False)


def test_the_picker_says_when_it_has_nothing_and_when_nothing_was_chosen(start):
    with pytest.raises(XcshError, match="No sessions found"):
        start("-r")
    Builder().chat("hello").save()
    with pytest.raises(XcshError, match="No session selected"):
        start("-r", answers=[None])


@pytest.fixture
def headless(project):
    path = project / "broken.jsonl"
    path.write_bytes(Builder().chat("kept", "too").bytes()[1:])
    return path


@pytest.mark.parametrize("name", ["broken.jsonl", "missing.jsonl"])
@pytest.mark.parametrize("options", [{"can_ask": False}, {"answers": ["Cancel"]}])
def test_without_a_yes_nothing_is_recovered(name, options, headless, start):
    before = session_files()
    with pytest.raises(XcshError, match=name + ".*--recover" * ("can_ask" in options)):
        start("-r", name, **options)
    assert session_files() == before


@pytest.mark.parametrize("flags", [["--recover"], []])
def test_recovery_keeps_the_old_bytes_and_the_entries_that_parse(flags, headless, start, project):
    before, rig = headless.read_bytes(), start("-r", headless, *flags, answers=["Recover"])
    assert (rig.path, said(messages_of(headless))) == (headless, ["kept", "too"])
    (backup,) = set(project.iterdir()) - {headless}
    assert backup.read_bytes() == before
    assert str(backup) in rig.notices[0]


def test_a_start_that_fails_for_another_reason_recovers_nothing(headless, start):
    before = session_files()
    with pytest.raises(XcshError, match="not found"):
        start("-r", headless, "--recover", "--model", "no/such")
    assert session_files() == before


def test_an_empty_file_needs_no_question_and_a_missing_one_is_made(start, project):
    (project / "empty.jsonl").touch()
    for arguments in (["empty.jsonl"], ["deep/new.jsonl", "--recover"]):
        rig = start("-r", *arguments, can_ask=False)
        assert records_of(project / arguments[0])[0]["id"] == rig.live.session.id


def test_a_real_error_is_not_recovered_from(start, project):
    with pytest.raises(OSError, match="Not a regular file"):
        start("-r", project, "--recover")


def test_a_second_xcsh_is_offered_a_fork_or_reading_only(mock, start):
    path = Builder().chat("a", "b").save()
    start("-r", path)
    before = path.read_bytes()
    with pytest.raises(XcshError, match=r"open in another xcsh.*--fork"):
        start("-r", path, can_ask=False)
    fork, reader = start("-r", path, answers=["Fork"]), start("-r", path, answers=["Read"])
    fork.send("c")
    for line in ("c", "!true", "/name x", "/plan", "/model chat/two", "/thinking low", "/compact"):
        assert "reading only" in reader.refused(line)
    reader.send("/clone", "d")
    assert (fork.said, reader.said) == (["a", "b", "c", "ack 1"], ["a", "b", "d", "ack 2"])
    assert path.read_bytes() == before
