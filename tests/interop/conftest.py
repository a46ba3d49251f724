from tests.conftest import OUTER_ENVIRONMENT
from tests.runtime.rig import start

__all__ = ["start"]

# It needs a server that the developer has started. Left out rather than skipped, as a skip fails CI.
collect_ignore = [] if OUTER_ENVIRONMENT.get("XCSH_TEST_LLAMA_URL") else ["test_llama.py"]
