"""The fields that a user adds to a model's requests. Some say where data may go, so none is lost."""

from xcsh.agent.exchange import ProviderError, Request
from xcsh.agent.models import layered
from xcsh.agent.providers import ANTHROPIC
from xcsh.fields import Record

_ROUTING_FIELDS = ("provider", "providerOptions", "inference_geo")


def added_fields(request: Request) -> Record:
    """What goes over the body that the protocol built."""
    model, fields = request.model, {}

    def checked(name: str, setting: object) -> Record:
        if setting is None or isinstance(setting, dict):
            return setting or {}
        raise ProviderError(f"Nothing was sent: in models.json, {name} of {model.name} must be an object.")

    if routing := checked("openRouterRouting", model.compat.get("openRouterRouting")):
        fields["provider"] = routing
    if routing := checked("vercelGatewayRouting", model.compat.get("vercelGatewayRouting")):
        fields["providerOptions"] = {"gateway": routing}
    by_level = checked("samplingParamsByThinkingLevel", model.sampling_by_level)
    sampling = layered(
        checked("samplingParams", model.sampling),
        checked(f"samplingParamsByThinkingLevel.{request.thinking}", by_level.get(request.thinking)),
    )
    if model.api == ANTHROPIC:  # Claude refuses `temperature` and its like, and pi sends it none
        sampling = {name: value for name, value in sampling.items() if name in _ROUTING_FIELDS}
    return layered(fields, sampling)
