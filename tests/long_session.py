"""A session of 900 messages, with something to find in its compacted part."""

from tests.sessions import Builder, call

CODE = "def backoff(attempt):\n\treturn min(2**attempt, 60)  # <seconds>\n"
FOUND = "The gateway answers 429 when we retry the webhook too soon."
FOUND_AGAIN = "With the backoff, no webhook retry is refused any more."


def routine(builder, turns):
    for _ in range(turns):
        number = len(builder.entries)
        builder.user(f"Check module {number}.").reply(
            call(f"c{number}", "read", path=f"m{number}.py"), stop="toolUse"
        )
        builder.result(f"c{number}", "pass\n" * 50, "read").reply(f"Module {number} is fine.")


def long_session(**options):
    builder = Builder(title="Payments review", **options)
    routine(builder, 50)
    builder.user("Why do we lose events?").reply(FOUND)
    routine(builder, 50)
    builder.user("Did that help?").reply(FOUND_AGAIN)
    routine(builder, 3)
    change = {"oldText": "sleep(1)\n", "newText": "wait = backoff(n)\nlog(wait)\nsleep(wait)\n"}
    builder.user("Use it.").reply(call("e", "edit", path="worker.py", edits=[change]), stop="toolUse")
    builder.result("e", "Edited.", "edit").reply(f"It now waits:\n\n```python\n{CODE}```\n\nThat is all.")
    routine(builder, 60)
    builder.add("compaction", summary="Modules were checked.", firstKeptEntryId=builder.entries[-4]["id"])
    routine(builder, 60)
    return builder
