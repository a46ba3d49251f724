"""A turn that does not end by itself, in tmux."""

from tests.mock import Reply


def test_the_screen_asks_after_100_rounds(tmux, mock):
    mock.script = [Reply(calls=[("read", {"path": "."})])] * 101
    pane = tmux.pane("xcsh --yes").shows("new session").send("go").shows("100 rounds. Let it go on?")
    pane.send("n").shows("Stopped; /retry goes on.")
    assert len(mock.requests) == 100
    pane.send("/retry").shows("ack 102")
