import json

import pytest

from tests.runtime.rig import start

__all__ = ["start"]


@pytest.fixture
def configure(config_dir):
    """Changes a provider's entry in our models.json. `model` is added to its model `one`."""

    def configure(provider, model=(), **changes):
        path = config_dir / "models.json"
        providers = json.loads(path.read_text())["providers"]
        entry = providers.get(provider, providers["chat"])
        first, *others = entry["models"]
        providers[provider] = entry | {"models": [first | dict(model), *others]} | changes
        path.write_text(json.dumps({"providers": providers}))

    return configure


@pytest.fixture
def pi_file(home):
    """Writes one of pi's settings files."""

    def pi_file(name, content):
        (home / ".pi/agent").mkdir(parents=True, exist_ok=True)
        (home / ".pi/agent" / name).write_text(json.dumps(content))

    return pi_file
