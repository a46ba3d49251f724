"""Fills HOME with a few weeks of made-up work, done with several agents."""

import os
import time
import uuid
from pathlib import Path

from tests.sessions import Builder, iso
from tests.sources import claude_store, codex_store, gemini_store, opencode_store
from tests.sources.claude_store import use

HOUR = 3600
DAY = 24 * HOUR
WORKER = """def deliver(event):
    response = post(event.url, event.body)
    queue.ack(event)
    return response.ok
"""
MENDED_WORKER = """def deliver(event):
    response = post(event.url, event.body)
    if response.status >= 500:
        return queue.put(event, delay=backoff(event.attempts))
    queue.ack(event)
    return response.ok
"""
EXPLANATION = """A failed delivery now goes back on the queue, and each retry waits twice as long:

```python
def backoff(attempts):
    return min(2**attempts, 300) * random.uniform(0.5, 1)
```"""
COMPARISON = """All 14 pass. With the endpoint down for ten minutes:

| Worker | Delivered | Lost |
|---|---|---|
| before | 1,840 | 160 |
| after | 2,000 | 0 |

- An event is given up after **eight** attempts, and is then kept in `dead_letters` for a week.
- Receivers may see an event twice, so they should check its id."""


def fill():
    _lost_webhooks()
    _codex(
        "Stop double charges at checkout",
        "A customer was charged twice for one order. How?",
        "The payment call timed out, and the retry had no idempotency key. It now sends the order's id.",
        age=5 * HOUR,
    )
    _pi(
        "Speed up the product search",
        "The search page takes two seconds.",
        "It ran one query for each product. With a join it takes 90 ms.",
        age=DAY,
    )
    _opencode(
        "Flaky upload test",
        "test_upload fails about one run in ten.",
        "It reads the file before it is flushed. A retry would only hide that, so I wait for the close.",
        age=2 * DAY,
    )
    _gemini(
        "Rate limits for the public API",
        "Each key gets 100 requests a minute. Past that we answer 429 and say when to retry.",
        age=4 * DAY,
    )
    _pi(
        "Move invoices to Postgres 17",
        "Plan the upgrade with no downtime.",
        "Replicate, pause writes, then switch. Clients retry for the few seconds in between.",
        age=9 * DAY,
    )
    _pi(
        "Dark theme for the order page",
        "Follow the system's setting.",
        "The colours are variables now, with a second set for dark.",
        age=12 * DAY,
        agent="xcsh",
    )
    _pi(
        "Nightly backup alerts",
        "Tell me only when the backup really fails.",
        "The job will retry twice before it sends mail.",
        age=20 * DAY,
        folder="infra",
    )


def _id_for(title):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, title))


def _save_aged(session, records, age):
    then = time.time() - age
    for record in records:
        record["timestamp"] = iso(then)
    os.utime(session.save(), (then, then))


def _lost_webhooks():
    worker = Path.cwd() / "worker.py"
    worker.write_text(MENDED_WORKER)
    chat = claude_store.Chat(_id_for("webhooks")).user("Some webhooks never arrive. Find out why.")
    chat.reply(use("c1", "Read", file_path=worker.name)).result("c1", WORKER)
    chat.reply("`deliver` acknowledges every event, even when the receiver answers 503.")
    chat.user("Fix it, but don't hammer a server that is down.")
    chat.reply(use("c2", "Edit", file_path=str(worker), old_string=WORKER, new_string=MENDED_WORKER))
    chat.result("c2", "Updated.").reply(EXPLANATION).user("Run the tests.")
    chat.reply(use("c3", command="pytest -q tests/test_worker.py")).result("c3", "14 passed in 0.62s")
    chat.reply(COMPARISON)
    chat.note("custom-title", customTitle="Webhooks lost during outages")
    _save_aged(chat, chat.records, 0.4 * HOUR)


def _codex(title, prompt, reply, age):
    rollout = codex_store.Rollout().user(prompt).reply(reply)
    _save_aged(rollout, rollout.lines, age)
    codex_store.name_thread(rollout.id, title)


def _gemini(prompt, reply, age):
    chat = gemini_store.Chat().user("u", prompt).reply("a", reply)
    _save_aged(chat, chat.records[1:], age)


def _opencode(title, prompt, reply, age):
    then = int((time.time() - age) * 1000)
    session = opencode_store.Session(
        1, f"ses_{_id_for(title)[:8]}", title=title, time_created=then, time_updated=then
    )
    session.add("user", opencode_store.text(prompt), time={"created": then})
    session.reply(reply, time={"created": then, "completed": then}, finish="stop").save()


def _pi(title, prompt, reply, age, agent="pi", folder="shop"):
    (Path.home() / folder).mkdir(exist_ok=True)
    builder = Builder(agent, cwd=Path.home() / folder, title=title, id=_id_for(title))
    builder.now = time.time() - age
    builder.chat(prompt, reply).save()
