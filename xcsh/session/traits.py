"""The rules in which the agents that share pi's format disagree."""

from typing import NamedTuple


class Traits(NamedTuple):
    # A chosen model stays, whichever one replied: a fallback or a downgrade lasts only for its reply.
    keeps_chosen_model: bool = False


_TRAITS = {"omp": Traits(keeps_chosen_model=True)}


def traits_of(agent: str) -> Traits:
    return _TRAITS.get(agent, Traits())
