"""How often three remembered words of a message put its session first, in a store of real prose."""

# ruff: noqa: SIM905 - as a literal the stop words would take a line each.
import json
import math
import random
import re
import shutil
from collections import Counter
from typing import NamedTuple

from . import prose, store
from .formats.conversation import text_block
from .formats.pi import Pi
from .terminal import Failed
from .words import Text

TOPICS, SESSIONS_PER_TOPIC = 90, 5
SEARCHES = {
    "xcsh": "xcsh search --all --json --limit 5",
    "baseline": "baseline search --all --json --limit 5",
    "fr": "fr --json --limit 5",
}
STOP_WORDS = frozenset(
    """about above after again against also although always among another because been before being below
    between both cannot could does doing down during each either else even ever every from further have having
    here however into itself just like many might more most much must neither never once only onto other
    otherwise over rather same shall should since some still such than that their theirs them themselves then
    there therefore these they this those though through thus under unless until upon very were what when
    where whether which while whom whose will with within without would your yours""".split()
)
IDEAL = "best possible"
HEAD = "| Three words from | Program | First | In the first five |\n|---|---|--:|--:|"


class Message(NamedTuple):
    session: str
    text: str


class Memory(NamedTuple):
    session: str
    passages: list[set[str]]


class Query(NamedTuple):
    session: str
    words: list[str]


def deal(turns, rng):
    """Each session's turns. A topic is a stretch of the text, shared unevenly among sessions that compete."""
    if len(turns) < TOPICS * SESSIONS_PER_TOPIC:
        raise SystemExit(f"Too little prose: {len(turns)} turns for {TOPICS * SESSIONS_PER_TOPIC} sessions.")
    for topic in range(TOPICS):
        stretch = turns[len(turns) * topic // TOPICS : len(turns) * (topic + 1) // TOPICS]
        sessions = [[turn] for turn in stretch[:SESSIONS_PER_TOPIC]]
        weights = [rng.lognormvariate(0, 1) for _ in sessions]
        for turn in stretch[SESSIONS_PER_TOPIC:]:
            rng.choices(sessions, weights)[0].append(turn)
        yield from sessions


def build(root, texts, seed):
    """Write the store afresh under `root`, and return its manifest and its messages."""
    shutil.rmtree(root, ignore_errors=True)
    home, rng = root / "home", random.Random(seed)
    sessions = list(deal(list(prose.turns(prose.paragraphs(texts), rng)), rng))
    rng.shuffle(sessions)  # So that a session's age says nothing of its topic.
    filler, messages = Text(rng), []
    for age, turns in enumerate(sessions):
        cwd = home / "src" / f"app{rng.randrange(20)}"
        start = store.NEWEST_MS - store.SPAN_MS * age // len(sessions)
        session = Pi(filler, home, store.repository(cwd), start)
        for turn in turns:
            for role, text in zip(("user", "assistant"), turn, strict=True):
                session.tick()
                session.message({"role": role, "content": [text_block(text)]})
                messages.append(Message(session.id, text))
        session.save()
    return {"home": str(home), "project": str(home), "count": len(sessions)}, messages


def ordinary_words(text):
    """The distinct words of four letters or more, without stop words, identifiers and markup."""
    words = (word.strip(".,;:!?()\"'") for word in text.lower().split())
    return {word for word in words if len(word) >= 4 and word.isalpha()} - STOP_WORDS


def whole_message(text):
    return [text]


def sentences(text):
    return re.split(r"(?<=[.!?])\s+|\n\n", text)


WAYS = {"anywhere in a message": whole_message, "one sentence": sentences}


def memorable(messages, split):
    """For each message, the words of the passages that `split` makes of it, where there are three or more."""
    for message in messages:
        passages = [words for words in map(ordinary_words, split(message.text)) if len(words) >= 3]
        if passages:
            yield Memory(message.session, passages)


def remember(memories, rng):
    """Three words, in any order, from one passage of one message."""
    memory = rng.choice(memories)
    return Query(memory.session, rng.sample(sorted(rng.choice(memory.passages)), 3))


def ideal_place(memories, query):
    """The place if sessions stood in the order of their chance to yield the query.

    Ordinary words also meet in other sessions, so no search is always right. None can expect to beat this.
    """
    chances = Counter()
    for session, passages in memories:
        for words in passages:
            if words.issuperset(query.words):
                chances[session] += 1 / len(passages) / math.comb(len(words), 3)
    return place_among([session for session, _ in chances.most_common(5)], query)


def place_among(ids, query):
    return ids.index(query.session) + 1 if query.session in ids else None


def place(rig, program, query):
    """Where the program lists the right session, from 1, or None if it is not in the first five."""
    words = " ".join(query.words)
    _, output = rig.run(f"{SEARCHES[program]} '{words}'", allowed_statuses=(0, 1))  # 1 is "no match".
    if not output:
        raise Failed(f"{program} printed nothing for {words!r}")
    answer = json.loads(output)
    ids = [session["id"] for session in (answer["sessions"] if program == "fr" else answer)]
    return place_among(ids, query)


def lines(rig, messages, count, seed):
    """A Markdown table of the rates. Each query and its places go to places.jsonl, beside the store."""
    programs = [program for program in SEARCHES if program in rig.programs]
    log = rig.home.with_name("places.jsonl")
    yield HEAD
    with log.open("w") as file:
        for way, split in WAYS.items():
            memories, rng, results = list(memorable(messages, split)), random.Random(f"{seed} {way}"), []
            for _ in range(count):
                query = remember(memories, rng)
                places = {program: place(rig, program, query) for program in programs}
                places[IDEAL] = ideal_place(memories, query)
                results.append(places)
                print(json.dumps({"way": way, **query._asdict(), **places}), file=file)
            for program in [*programs, IDEAL]:
                first = sum(places[program] == 1 for places in results)
                listed = sum(places[program] is not None for places in results)
                yield f"| {way} | {program} | {first / count:.1%} | {listed / count:.1%} |"
    yield f"\nEach query and its places: {log}"
