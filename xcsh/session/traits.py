"""The rules in which the agents that share pi's format disagree."""


class Traits:  # no NamedTuple: importing `typing` would add a tenth to `xcsh show`
    def __init__(self, *, keeps_chosen_model: bool = False) -> None:
        # A chosen model stays, whichever one replied: a fallback or a downgrade lasts only for its reply.
        self.keeps_chosen_model = keeps_chosen_model


_TRAITS = {"omp": Traits(keeps_chosen_model=True)}


def traits_of(agent: str) -> Traits:
    return _TRAITS.get(agent, Traits())
