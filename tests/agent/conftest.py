from tests.runtime.rig import start

__all__ = ["start"]
