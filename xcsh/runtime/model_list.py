"""Asking providers which models they have, without holding up the screen."""

import threading

from xcsh.agent.cancel import Cancel
from xcsh.agent.client import Client
from xcsh.agent.models import Model, Registry
from xcsh.errors import describe
from xcsh.runtime.host import Host


def model_names(registry: Registry, host: Host) -> list[str]:
    client = Client(registry.secrets)
    answers: list[list[str] | str] = []

    def say(text: str) -> None:
        host.inbox.post(lambda: host.say(text))

    def ask(sample: Model) -> None:
        answer: list[str] | str
        try:
            answer = sorted(client.list_models(sample, Cancel(), say))
        except Exception as error:
            answer = registry.secrets.removed(
                f"Cannot list the models of {sample.provider}: {describe(error)}"
            )
        host.inbox.post(lambda: answers.append(answer))

    samples = registry.listable()
    for sample in samples:
        threading.Thread(target=ask, args=[sample], daemon=True).start()
    host.wait(lambda: len(answers) == len(samples))
    names = [model.name for model in registry.available()]
    for answer in answers:
        if isinstance(answer, str):
            host.say(answer, "error")
        else:
            names += answer
    return list(dict.fromkeys(names))
