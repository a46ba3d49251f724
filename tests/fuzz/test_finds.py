import pytest

from tests.fuzz import gemini, parsers
from tests.fuzz.seeds import SEEDS
from tests.sessions import Builder

FINDS = {
    "a number too large for a float": (
        parsers.records,
        Builder(cwd="/").chat("a", "b").bytes().replace(b'"output":1', b'"output":1e999'),
    ),
    "a token count of 400 digits": (parsers.events, b'data: {"usage":{"input_tokens":%d}}\n\n' % 10**400),
    "a patch to a call whose id is no string": (
        gemini.gemini,
        b'{"sessionId":"s","projectHash":"p"}\n{"id":"r","type":"gemini","toolCalls":[{"id":1}]}\n'
        b'{"$patch":{"updates":[{"id":"r","toolCalls":[{"id":1,"result":[]}]}]}}\n',
    ),
}


@pytest.mark.parametrize("name", FINDS)
def test_a_find_stays_fixed(name):
    parser, data = FINDS[name]
    assert parser(data) is None


@pytest.mark.parametrize("parser", SEEDS)
def test_the_harnesses_still_fit_the_parsers(parser):
    assert not any(map(parser, SEEDS[parser]))
