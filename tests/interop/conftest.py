from tests.conftest import OUTER_ENVIRONMENT
from tests.runtime.rig import start

__all__ = ["start"]

# These need what the developer has set up. Left out rather than skipped, as a skip fails CI.
_OPT_IN = {"test_llama.py": "XCSH_TEST_LLAMA_URL", "test_omp.py": "XCSH_TEST_OMP"}
collect_ignore = [name for name, variable in _OPT_IN.items() if not OUTER_ENVIRONMENT.get(variable)]
