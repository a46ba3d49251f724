"""A copy of an oh-my-pi session means to the real pi what its source meant."""

import pytest

from tests.conftest import need, xcsh
from tests.interop import pi
from tests.session.test_foreign_rules import STUBS, cleared, compacted_by_the_provider, on_a_fallback, stubbed
from tests.sessions import Builder, said, stored


def copied(builder, way, home):
    source, before = builder.save(), set(stored())
    if way == "export":
        return xcsh("export", source, "-o", home / source.name).stdout.strip()
    xcsh(*{"import": ["import"], "fork": ["--plain", "--fork"]}[way], source)
    (path,) = set(stored()) - before
    return path


@pytest.mark.parametrize("way", ["fork", "import", "export"])
def test_pi_gets_no_cleared_turn_loses_no_other_and_is_on_the_chosen_model(way, home):
    need("pi", "node")
    rollover = Builder("omp").chat("a", "b")
    rollover.add("compaction", summary="see the notes", details={"kind": "experimental-context-rollover"})
    builders = [cleared(), stubbed(STUBS["pictures"]), compacted_by_the_provider(), rollover, on_a_fallback()]
    paths = [copied(builder, way, home) for builder in builders]
    clear, stub, native, rolled, fallback = pi.load(paths, home / "pi-home")
    notice, *since = said(clear["messages"])
    assert ("cleared" in notice, since, clear["thinking_level"]) == (True, ["c", "d"], "high")
    assert said(stub["messages"]) == ["the port is 7341", "noted", "go on", "done"]
    assert said(native["messages"]) == ["sum", "c", "d"]
    assert said(rolled["messages"]) == ["a", "b"]
    assert fallback["model"] == {"provider": "chat", "modelId": "two"}
