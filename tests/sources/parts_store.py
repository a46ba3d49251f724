"""The `parts` of which Gemini CLI's and Qwen Code's turns are made."""

ACCEPTED = "Got it. Thanks for the additional context!"


def asks(call_id, name="run_shell_command", **arguments):
    return {"functionCall": {"id": call_id, "name": name, "args": arguments}}


def answers(call_id, output, name="run_shell_command", key="output"):
    return {"functionResponse": {"id": call_id, "name": name, "response": {key: output}}}


def as_parts(parts):
    return [{"text": part} if isinstance(part, str) else part for part in parts]
