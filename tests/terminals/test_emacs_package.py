"""The package that `xcsh init emacs` prints, in a real Emacs."""

import json
import os
import shutil
import subprocess

import pytest

from tests.conftest import IN_CI, need, one_line_error, xcsh, xcsh_json
from tests.sessions import Builder, call, said

HOSTILE = '-*- mode: c -*- %s %n $(touch owned) `x\' "q" \\'
# Answers `completing-read` with the candidate at `pick`, and keeps what it offered.
PRELUDE = """
(defvar pick 0)
(defvar offered nil)
(setq completing-read-function
      (lambda (_prompt table &rest _)
        (let* ((metadata (completion-metadata "" table nil))
               (sort (completion-metadata-get metadata 'display-sort-function))
               (annotate (completion-metadata-get metadata 'annotation-function))
               (names (funcall sort (all-completions "" table))))
          (setq offered (mapcar (lambda (name) (vector name (funcall annotate name))) names))
          (nth pick names))))
(defun wait-for (text)
  (with-timeout (20 (error "No %s in %s" text (buffer-string)))
    (while (not (string-search text (buffer-string))) (accept-process-output nil 0.02) (sit-for 0.02))))
(defun rest-of-line () (buffer-substring (point) (line-end-position)))
"""


@pytest.fixture
def package(home):
    need("emacs")
    (home / "xcsh.el").write_text(xcsh("init", "emacs").stdout)
    return home / "xcsh.el"


@pytest.fixture
def emacs(package):
    def evaluate(forms):
        """The value of the last form, or the message of the error."""
        value = f"(condition-case error (progn {forms}) (user-error (error-message-string error)))"
        program = f"(progn {PRELUDE} (princ (json-encode {value})))"
        done = batch("-l", package, "--eval", program)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return evaluate


def batch(*arguments):
    command = ["emacs", "--batch", "--no-init-file", *arguments]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)


@pytest.fixture
def recorder(home):
    """Lisp that names a program which is xcsh, but for `open` prints what it was given."""
    script = home / "recording xcsh"
    script.write_text(
        '#!/bin/sh\n[ "$1" = open ] || exec xcsh "$@"\n'
        'printf "%s\\n" "$PWD" "$@" > ~/opened; echo started; read -r line\n'
    )
    script.chmod(0o755)
    return f'(setq xcsh-program "{script}")'


def test_it_compiles_and_passes_checkdoc_without_a_word(package):
    compiled = batch("-f", "batch-byte-compile", package)
    checked = batch("--eval", f'(checkdoc-file "{package}")')
    for done in (compiled, checked):
        assert (done.returncode, [line for line in done.stderr.splitlines() if "Loading" not in line]) == (
            0,
            [],
        )


def test_resume_runs_the_session_in_term_and_copies_to_the_kill_ring(emacs, mock):
    reply = "Local Variables:\nmode: c\nEnd:"
    Builder("xcsh", title="Billing").chat("split the invoices", reply).save()
    assert emacs(
        """(xcsh-resume) (wait-for "split the invoices") (term-send-raw-string "/copy\\r") (wait-for "Copied")
        (vector major-mode (buffer-name) (car kill-ring) (get-buffer "xcsh-copy"))"""
    ) == ["term-mode", "*xcsh: Billing*", reply, None]


def test_resume_gives_another_agents_session_to_that_agent(emacs, home):
    path = Builder().chat("a", "b").save()
    (home / "bin").mkdir()
    (home / "bin/pi").write_text('#!/bin/sh\nprintf "%s\\n" "$@" > ~/opened; echo started; read -r line\n')
    (home / "bin/pi").chmod(0o755)
    setup = f'(setq xcsh-program "{shutil.which("xcsh")}") (setenv "PATH" "{home}/bin")'
    emacs(f'{setup} (xcsh-resume) (wait-for "started")')
    assert str(path) in (home / "opened").read_text().splitlines()


def test_sessions_of_one_name_can_both_be_picked_and_the_newest_is_first(emacs, recorder, home):
    older, _, newer = (Builder(title=title).chat("a", "b").save() for title in (HOSTILE, "Alpha", HOSTILE))
    for pick, path in ((0, newer), (2, older)):
        offered = emacs(f'{recorder} (setq pick {pick}) (xcsh-resume) (wait-for "started") offered')
        assert (home / "opened").read_text().splitlines()[1:] == ["open", "--", str(path)]
    assert [name for name, _ in offered] == [HOSTILE, "Alpha", f"{HOSTILE} <3>"]
    assert all(" pi " in annotation and "2 messages" in annotation for _, annotation in offered)


def test_a_name_with_spaces_can_be_typed_in_the_minibuffer(package, tmux):
    for title in ("Billing one", "Billing two", "Other"):
        Builder(title=title).user("go").reply(call("c", "write", path="a.txt", content=f"{title}!\n")).result(
            "c", "ok", "write"
        ).save()
    pane = tmux.pane(f"emacs -nw -Q -l {package}").shows("*scratch*")
    pane.press("M-x").send("xcsh-diff").shows("Session:").press("Tab").shows("messages", "Billing two")
    pane.send("Billing one").shows("+Billing one!", "(Diff")


def test_a_running_session_is_switched_to(emacs, recorder):
    Builder().chat("a", "b").save()
    assert emacs(f"{recorder} (xcsh-resume) (xcsh-resume) (length (process-list))") == 1


@pytest.mark.parametrize("terminal", ["term", "vterm", "eat"])
def test_each_terminal_gets_the_path_as_one_word_in_the_sessions_folder(emacs, recorder, home, terminal):
    folder = home / "it's $(touch owned) %s"
    folder.mkdir()
    path = Builder(cwd=folder).chat("a", "b").save()
    if terminal == "vterm" and batch("--eval", '(kill-emacs (if (locate-library "vterm") 0 1))').returncode:
        (pytest.fail if IN_CI else pytest.skip)("vterm is not installed")
    # Debian has no eat. Its `eat-make` takes what `make-term` takes.
    stand_in = "(defalias 'eat-make #'make-term) (provide 'eat)"
    emacs(f"""{recorder} {stand_in} (setq xcsh-terminal '{terminal}) (xcsh-resume t) (wait-for "started")""")
    assert (home / "opened").read_text().splitlines() == [str(folder), "open", "--", str(path)]
    assert not list(home.rglob("owned"))


def test_a_subfolder_of_a_repository_has_its_sessions(emacs, project):
    (project / ".git").mkdir()
    (project / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (project / "src").mkdir()
    Builder().chat("needle", "b").save()
    assert emacs('(cd "src") (xcsh-search "needle") (rest-of-line)') == "needle"


@pytest.mark.parametrize(
    "then",
    [
        lambda builder: builder.chat(*["thread alone"] * 600),
        lambda builder: builder.at(3).chat("another", "branch"),
        lambda builder: builder.add("compaction", summary="Short.", firstKeptEntryId="none").chat("a", "b"),
    ],
    ids=["long", "other-branch", "compacted"],
)
def test_search_lands_on_the_message_that_was_hit(emacs, then):
    builder = Builder().chat(*["      ▌needle alone"] * 600).chat("First line.\nThe Needle and thread", "ok")
    then(builder).save()
    assert emacs('(xcsh-search "needle thread") (rest-of-line)') == "Needle and thread"


def test_search_unfolds_a_hit_in_a_tools_output(emacs):
    Builder().user("go").reply(call("c", command="make")).result("c", "one\ntwo\nsegfault here").save()
    assert emacs('(xcsh-search "in:tools segfault") (rest-of-line)') == "segfault here"


def test_search_tells_the_words_from_a_command_before_them(emacs):
    Builder().user("a flaky test").reply(call("c", command="make check")).result("c", "ok").save()
    for query in ("ran:make flaky", 'ran:\\"make check\\" flaky'):
        assert emacs(f'(xcsh-search "{query}") (rest-of-line)') == "flaky test"


def test_a_transcript_stays_text_and_a_query_is_no_flag(emacs, project):
    text = f'{HOSTILE} --all \x1b[31m\x00\nLocal Variables:\neval: (make-directory "owned")\nEnd:'
    Builder(title=HOSTILE + "\udc80").chat(text, "b").save()
    assert emacs(
        """(setq enable-local-variables :all) (xcsh-search "--all")
        (vector major-mode buffer-read-only (object-intervals (current-buffer)) (current-word))"""
    ) == ["special-mode", True, None, "--all"]
    assert not os.listdir(project)


def test_the_error_of_xcsh_is_the_error(emacs):
    assert emacs("(xcsh-resume)").startswith("No sessions found here")
    Builder().chat("a", "b").save()
    assert emacs('(xcsh-search "agent:%s`x")') == xcsh("search", "agent:%s`x").stderr.strip()
    assert emacs("(xcsh-diff)") == "No edit or write succeeded on this branch."


def test_return_on_a_hunk_visits_the_file_in_the_sessions_folder(emacs, home):
    file = home / "other/src/my cart.el"
    file.parent.mkdir(parents=True)
    new = ';; -*- eval: (make-directory "owned") -*-\n'
    file.write_text(f"one\ntwo\n{new}")
    edit = call("c", "edit", path="src/my cart.el", oldText="old\n", newText=new)
    Builder(cwd=home / "other").user("go").reply(edit).result("c", "ok", "edit").save()
    assert emacs(
        """(let ((enable-local-variables :all)) (xcsh-diff t) (font-lock-ensure))
        (setq enable-local-variables nil)
        (let ((mode major-mode))
          (search-forward "+;;") (execute-kbd-macro (kbd "RET"))
          (vector mode buffer-file-name (line-number-at-pos)))"""
    ) == ["diff-mode", str(file), 3]
    assert not list(home.rglob("owned"))


def test_show_gives_the_branch_of_an_entry_and_refuses_an_unknown_one():
    builder = Builder().chat("start", "ok", "left behind").at(1).user("active")
    builder.save()
    entry = xcsh_json("search", "behind")[0]["entry"]
    assert said(xcsh_json("show", builder.id, "--entry", entry)["messages"]) == ["start", "ok", "left behind"]
    assert [
        line for line in xcsh("show", builder.id, "--entry", entry).stdout.splitlines() if "▌" in line
    ] == ["you   ▌left behind"]
    assert 'no entry "nope"' in one_line_error(xcsh("show", builder.id, "--entry", "nope"))
