"""How often three remembered words of a message put its session first, in a store of real prose."""

# ruff: noqa: SIM905 - as a literal the stop words would take a line each.
import json
import random
import re
import shutil
from typing import NamedTuple

from . import prose, store
from .terminal import Failed
from .transcript import Transcript, system_message, text_block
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
HEAD = "| Three words from | Program | First | In the first five |\n|---|---|--:|--:|"


class Message(NamedTuple):
    session: str
    text: str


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
    filler = Text(rng)
    system, messages = system_message(filler), []
    for age, turns in enumerate(sessions):
        cwd = home / "src" / f"app{rng.randrange(20)}"
        start = store.NEWEST_MS - store.SPAN_MS * age // len(sessions)
        session = Transcript(filler, str(cwd), start, system)
        for turn in turns:
            for role, text in zip(("user", "assistant"), turn, strict=True):
                session.message({"role": role, "content": [text_block(text)]})
                messages.append(Message(session.id, text))
        store.save(session, home, cwd)
    return {"home": str(home), "project": str(home), "count": len(sessions)}, messages


def ordinary_words(text):
    """The distinct words of four letters or more, without stop words, identifiers and markup."""
    words = (word.strip(".,;:!?()\"'") for word in text.lower().split())
    return sorted({word for word in words if len(word) >= 4 and word.isalpha()} - STOP_WORDS)


def whole_message(text):
    return [text]


def sentences(text):
    return re.split(r"(?<=[.!?])\s+|\n\n", text)


WAYS = {"anywhere in a message": whole_message, "one sentence": sentences}


def remember(messages, split, rng):
    """Three words, in any order, from one of the passages that `split` makes of a message."""
    while True:
        message = rng.choice(messages)
        passages = [words for words in map(ordinary_words, split(message.text)) if len(words) >= 3]
        if passages:
            return Query(message.session, rng.sample(rng.choice(passages), 3))


def share_with_one_answer(queries, messages):
    """The share of queries whose words meet in no message of another session. The rest are partly luck."""
    words_of = [(message.session, set(re.findall(r"\w+", message.text.lower()))) for message in messages]
    contested = sum(
        any(session != query.session and words.issuperset(query.words) for session, words in words_of)
        for query in queries
    )
    return 1 - contested / len(queries)


def place(rig, program, query):
    """Where the program lists the right session, from 1, or None if it is not in the first five."""
    words = " ".join(query.words)
    _, output = rig.run(f"{SEARCHES[program]} '{words}'", allowed_statuses=(0, 1))  # 1 is "no match".
    if not output:
        raise Failed(f"{program} printed nothing for {words!r}")
    answer = json.loads(output)
    ids = [session["id"] for session in (answer["sessions"] if program == "fr" else answer)]
    return ids.index(query.session) + 1 if query.session in ids else None


def lines(rig, messages, count, seed):
    """A Markdown table of the rates. Each query and its places go to places.jsonl, beside the store."""
    programs = [program for program in SEARCHES if program in rig.programs]
    log, notes = rig.home.with_name("places.jsonl"), []
    yield HEAD
    with log.open("w") as file:
        for way, split in WAYS.items():
            rng = random.Random(f"{seed} {way}")
            queries = [remember(messages, split, rng) for _ in range(count)]
            results = [{program: place(rig, program, query) for program in programs} for query in queries]
            for query, places in zip(queries, results, strict=True):
                print(json.dumps({"way": way, **query._asdict(), **places}), file=file)
            for program in programs:
                first = sum(places[program] == 1 for places in results)
                listed = sum(places[program] is not None for places in results)
                yield f"| {way} | {program} | {first / count:.1%} | {listed / count:.1%} |"
            notes.append(f"{share_with_one_answer(queries, messages):.1%} ({way})")
    yield f"\nOnly the right session has all three words in one message for {' and '.join(notes)}."
    yield f"Each query and its places: {log}"
