"""The picker's keys, and the hand-off, in tmux."""

import json
import os

from tests.conftest import need, xcsh_json
from tests.sessions import Builder


def test_rename_pin_delete_and_undo_keep_the_selection_on_its_session(tmux, billing, webhooks):
    pane = tmux.pane("xcsh -r").shows("2 of 2").press("C-n", "C-r").shows("Name: Billing refactor")
    pane.press("C-u").send("Invoices").matches("^▸ Invoices")
    pane.press("C-t").matches("^▸ Invoices +pinned.*\n  Webhook")
    assert [row["title"] for row in xcsh_json("list")] == ["Invoices", "Webhook retries"]
    before = billing.path.read_bytes()
    pane.press("DC").shows("1 of 1", "Alt+Z undoes")
    assert not billing.path.exists()
    pane.press("M-z").matches("^▸ Invoices").press("Enter").shows("They are split.", "Resumed")
    assert billing.path.read_bytes() == before


def test_tab_switches_between_this_project_and_all(tmux, webhooks, home):
    Builder(cwd=home / "blog", title="A post").chat("one", "two").save()
    pane = tmux.pane("xcsh -r").shows("~/shop · 2 of 2", without=["A post"])
    pane.press("Tab").shows("all projects · 3 of 3", "A post", "~/blog")
    pane.press("Tab").shows("~/shop · 2 of 2", without=["A post"])


def test_help_pages_and_goes_back(tmux, webhooks):
    pane = tmux.pane("xcsh -r", size=(80, 24)).shows("2 of 2").press("F1").shows("in:tools", "PgDn more")
    pane.press("NPage", "NPage").shows("put back what was cut").press("Escape").shows("2 of 2")


def test_esc_is_no_failure_and_ctrl_c_is_a_cancel(tmux, webhooks):
    tmux.pane("xcsh -r").shows("2 of 2").press("Escape").shows("No session selected").ends_with(0)
    tmux.pane("xcsh -r").shows("2 of 2").press("C-c").ends_with(130)
    tmux.pane("xcsh pick").shows("2 of 2").press("C-g").ends_with(130)


def test_esc_in_a_session_brings_back_the_editor_and_its_draft(tmux):
    pane = tmux.pane("xcsh").shows("No sessions in this project yet").type("my draft").press("C-r")
    pane.shows("No sessions found", without=["my draft"]).press("Enter").type("zz").shows("> zz", "0 of 0")
    pane.press("Escape").shows("> my draft", without=["0 of 0"])


def test_tab_in_the_editor_completes_commands_and_ids(tmux, billing, webhooks):
    pane = tmux.pane("xcsh").shows("new session").type("/resu").press("Tab", "Tab")
    pane.matches(f"{webhooks.id}  Webhook.*\n.*{billing.id}  Billing").press("Tab", "Tab", "Enter")
    pane.shows("They are split.")


def test_open_lands_in_real_pi_in_the_sessions_folder(tmux, mock, home, config_dir):
    need("pi", "node")
    (home / "blog").mkdir()
    post = Builder(cwd=home / "blog", title="A post").chat("draft a post", "Drafted it.")
    post.save()
    (home / ".pi/agent/models.json").write_text((config_dir / "models.json").read_text())
    pane = tmux.pane("PI_OFFLINE=1 xcsh open --all").shows("Enter open in pi", without=["^O"]).press("Enter")
    pane.shows("Drafted it.", "~/blog", "A post", without=["Resume ·"])
    pane.send("more").shows("ack 1").until(lambda: b"ack 1" in post.path.read_bytes())
    sent = json.dumps(mock.requests[-1].body)
    assert "draft a post" in sent and os.fspath(home / "blog") in sent


def test_delete_within_the_query_erases_a_character_and_no_session(tmux, billing):
    pane = (
        tmux.pane("xcsh -r").shows("1 of 1").type("xbilling").press("Home", "DC").shows("> billing", "1 of 1")
    )
    pane.press("Escape").ends_with(0)
    assert billing.path.exists()


def test_a_commands_picker_names_it_and_does_nothing_else(tmux, billing, webhooks):
    pane = tmux.pane("xcsh rm 0000").shows(
        "xcsh rm · matches · 2 of 2", "Enter rm", without=["delete", "open in"]
    )
    pane.press("C-o", "DC", "Down", "Enter").ends_with(0)
    assert (billing.path.exists(), webhooks.path.exists()) == (False, True)
