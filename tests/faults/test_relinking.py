"""`xcsh move` relinks only from a folder that is gone to one that exists, and checks everything first."""

from tests.conftest import one_line_error, xcsh, xcsh_json
from tests.session.live import snapshot, turns, with_artifacts, writer_of
from tests.sessions import Builder, records_of, stored


def cwds():
    return sorted(row["cwd"] for row in xcsh_json("list", "--all"))


def pi_folder(home, cwd):
    return home / ".pi/agent/sessions" / f"--{str(cwd)[1:].replace('/', '-')}--"


def test_moving_the_home_relinks_no_project_that_exists_or_has_nowhere_to_go(home):
    (home / "blog").mkdir()
    for name in ("blog", "gone", "shop"):
        Builder(cwd=home / name).user("a").save()
    before = snapshot(home / ".pi")
    assert one_line_error(xcsh("move", "~", ".")) == f"Nothing was relinked: {home}/blog still exists."
    assert snapshot(home / ".pi") == before


def test_a_subfolder_that_did_not_come_along_is_named_and_left(home, project):
    for name in ("old", "old/build"):
        Builder(cwd=home / name).user("a").save()
    done = xcsh("move", home / "old", ".")
    assert done.stdout == "Relinked 1 session.\n" and f"there is no {project}/build" in done.stderr
    assert cwds() == [f"{home}/old/build", str(project)]


def test_moving_the_root_keeps_the_slash(project):
    (project / "vanished-workspace").mkdir()
    Builder(cwd="/vanished-workspace").user("a").save()
    xcsh("move", "/", ".")
    assert cwds() == [f"{project}/vanished-workspace"]


def test_one_open_session_is_named_before_any_is_touched(home):
    paths = [Builder(cwd=home / "old").user(f"prompt {number}").save() for number in range(4)]
    before = snapshot(home / ".pi")
    for number, path in enumerate(paths):
        with writer_of(path):
            assert str(path) in one_line_error(xcsh("move", home / "old", "."))
            assert f'"prompt {number}" is open' in one_line_error(xcsh("rm", *paths))
        assert snapshot(home / ".pi") == before


def test_a_symlinked_folder_keeps_its_files_and_gets_the_name_that_pi_looks_for(home, project):
    (home / "synced").mkdir()
    pi_folder(home, home / "old").parent.mkdir(parents=True)
    pi_folder(home, home / "old").symlink_to(home / "synced")
    for words in ("a", "b"):
        Builder(cwd=home / "old").user(words).save()
    assert xcsh("move", home / "old", ".").returncode == 0
    assert pi_folder(home, project).resolve() == home / "synced"
    assert [records_of(path)[0]["cwd"] for path in (home / "synced").iterdir()] == [str(project)] * 2


def test_a_symlinked_folders_sessions_join_those_that_the_project_has(home, project):
    Builder().user("here").save()
    (home / "synced").mkdir()
    pi_folder(home, home / "old").symlink_to(home / "synced")
    Builder(cwd=home / "old").user("moved").save()
    xcsh("move", home / "old", ".")
    assert sorted(turns(path) for path in pi_folder(home, project).iterdir()) == [["here"], ["moved"]]


def test_a_link_made_by_hand_from_the_new_name_to_the_old_loses_no_artifact(home, project):
    path = with_artifacts(Builder(cwd=home / "old").user("a").save())
    pi_folder(home, project).symlink_to(path.parent)
    xcsh("move", home / "old", ".")
    assert cwds() == [str(project)] and len(snapshot(path.with_suffix(""))) == 2


def test_a_symlinked_session_stays_where_it_is_kept(home, project):
    kept = Builder(cwd=home / "old").user("a").save(home / "notes/kept.jsonl")
    pi_folder(home, home / "old").mkdir(parents=True)
    (pi_folder(home, home / "old") / "link.jsonl").symlink_to(kept)
    xcsh("move", home / "old", ".")
    assert [(path.parent, path.resolve()) for path in stored("pi")] == [(pi_folder(home, project), kept)]
    assert cwds() == [str(project)]
