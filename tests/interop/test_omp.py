"""The real oh-my-pi: set XCSH_TEST_OMP to its executable. Needs Linux, for `unshare` and `ip`."""

import pytest

from tests.conftest import OUTER_ENVIRONMENT, need, xcsh
from tests.interop import omp, pi
from tests.sessions import records_of

PROMPTS = ["the port is 7341", *["some words " * 8000] * 3, "go on"]


@pytest.mark.parametrize("method", ["snapcompact", "remote"])
def test_what_oh_my_pi_compacted_reaches_our_model_and_that_of_pi(method, mock, home):
    need("pi", "node")
    path = omp.compacted_session(OUTER_ENVIRONMENT["XCSH_TEST_OMP"], method, PROMPTS, home)
    (compaction,) = [record for record in records_of(path) if record["type"] == "compaction"]
    assert compaction["method"] == method and "7341" not in compaction["summary"]
    done = xcsh("-r", path, "-p", "which port?")
    assert done.returncode == 0, done.stderr
    assert "7341" in str(mock.requests[0].body["input"][:2])
    (copy,) = pi.load([xcsh("import", path).stdout.strip()], home / "pi-home")
    assert copy["messages"][0]["content"][0]["text"] == PROMPTS[0]
