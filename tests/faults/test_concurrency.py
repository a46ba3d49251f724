"""Eight processes list, search and write in one store, while pi appends and the cache is attacked."""

import io
import json
import os
import random
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout, suppress
from multiprocessing import get_context

from tests.conftest import need
from tests.interop import pi
from tests.session.live import say, turns, writer_of
from tests.sessions import Builder
from xcsh.cli.dispatch import main

ROUNDS, PI_TURNS = 12, 150


def answer(*arguments):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())) as output:
        main([*arguments, "--json"])
    return json.loads(output.buffer.getvalue())


def work(number, path, ids):
    for turn in range(ROUNDS):
        word = f"w{number}x{turn:02}"
        with writer_of(path) as writer:
            say(writer, word)
        rows = answer("list")
        assert {row["id"] for row in rows} == ids
        assert [row["message_count"] for row in rows if row["path"] == path] == [turn + 3]
        assert [row["path"] for row in answer("search", f'"{word}"')] == [path]


def vandalise(cache, chance):
    found = list(cache.glob("*/*/[!.]*"))  # finished files, not drafts
    if not found or chance.random() < 0.2:
        shutil.rmtree(cache, ignore_errors=True)
        return
    with suppress(FileNotFoundError), chance.choice(found).open("r+b") as file:
        file.seek(chance.randrange(os.fstat(file.fileno()).st_size + 1))
        file.write(chance.randbytes(40)) if chance.random() < 0.7 else file.truncate()


def test_no_answer_is_wrong_and_no_turn_is_hidden(home):
    need("pi", "node")
    builders = [Builder(("pi", "omp", "xcsh")[number % 3]).chat("a", "b") for number in range(10)]
    paths, ids = [str(builder.save()) for builder in builders], {builder.id for builder in builders}
    chance, start = random.Random(1), os.path.getsize(paths[9])
    with pi.start_appender(paths[9], PI_TURNS, home / "pi") as appender:
        while os.path.getsize(paths[9]) == start and appender.poll() is None:
            time.sleep(0.005)
        with ProcessPoolExecutor(8, get_context("fork")) as pool:
            jobs = [pool.submit(work, number, paths[number], ids) for number in range(8)]
            while not all(job.done() for job in jobs):
                vandalise(home / ".cache", chance)
                time.sleep(0.003)
    for number, job in enumerate(jobs):
        job.result()
        assert turns(paths[number])[2:] == [f"w{number}x{turn:02}" for turn in range(ROUNDS)]
    assert len(turns(paths[9])) == 2 + 2 * PI_TURNS
    assert answer("search", f'"pi reply {PI_TURNS}"')[0]["message_count"] == 2 + 2 * PI_TURNS


def test_writing_into_the_session_that_pi_is_appending_to_hides_neither_side(home):
    need("pi", "node")
    path = Builder().chat("a", "b").save()
    ours = [f"ours {number}" for number in range(20)]
    with pi.start_appender(path, PI_TURNS, home / "pi") as appender, writer_of(path) as writer:
        while len(turns(path)) == 2 and appender.poll() is None:
            time.sleep(0.005)
        for words in ours:
            say(writer, words)
        appender.wait(60)
        writer.flush()
    assert sum(words.startswith("pi ") for words in turns(path)) == 2 * PI_TURNS
    assert [words for words in turns(writer.session.path) if words in ours] == ours
    assert writer.notices
