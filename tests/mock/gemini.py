"""As much of the Gemini API as it takes to check a history and answer it."""

from .checks import NAME, Calls, check_choice, check_data_url, check_text


def check_gemini(body):
    calls, contents = Calls(NAME), body["contents"]
    if contents[0]["role"] != "user" or contents[-1]["role"] != "user":
        yield "the conversation must start and end with a user turn"
    for turn, content in enumerate(contents):
        at = f"contents.{turn}"
        yield from check_choice(f"{at}.role", content["role"], ("user", "model"))
        if not content["parts"]:
            yield f"{at}: parts must not be empty"
        if content["role"] == "model":
            yield from calls.close(at)
        for part in content["parts"]:
            yield from _part(at, part, calls)
        if content["role"] == "user":
            yield from calls.close(at)


def _part(at, part, calls):
    if call := part.get("functionCall"):
        yield from calls.call(at, call["id"], call["name"])
    elif result := part.get("functionResponse"):
        yield from calls.result(at, result["id"])
    elif image := part.get("inlineData"):
        yield from check_data_url(at, f"data:{image['mimeType']};base64,{image['data']}")
    else:
        yield from check_text(at, part["text"])


def events(body, reply):
    parts = [{"text": reply.text}] if reply.text else []
    parts += [{"functionCall": {"name": name, "args": arguments}} for name, arguments in reply.calls]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP", "index": 0}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 10, "totalTokenCount": 110}
    yield None, {"candidates": [candidate], "usageMetadata": usage}
