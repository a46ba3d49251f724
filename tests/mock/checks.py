"""What the rules of all three APIs are made of. Each check yields the problems that it finds."""

import hashlib
import json
import re

NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
CHAT_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
BASE64 = re.compile(r"[A-Za-z0-9+/]+={0,2}")
IMAGE_TYPE = re.compile(r"image/(jpeg|png|gif|webp)")
DATA_URL = re.compile(f"data:{IMAGE_TYPE.pattern};base64,{BASE64.pattern}")
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


def digest(*values):
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def as_blocks(content, kind="text"):
    return [{"type": kind, "text": content}] if isinstance(content, str) else content


def check_fields(at, value, required, optional=""):
    required = required.split()
    for key in required:
        if key not in value:
            yield f"{at}.{key}: field required"
    for key in value:
        if key not in required + optional.split():
            yield f"{at}.{key}: extra inputs are not permitted"
        elif value[key] is None:
            yield f"{at}.{key}: must not be null"


def check_text(at, text):
    if not text.strip():
        yield f"{at}: text must not be blank"


def check_at_least(body, key, least):
    if key in body and not (type(body[key]) is int and body[key] >= least):
        yield f"{key}: must be an integer of at least {least}"


def check_choice(at, value, allowed):
    if value not in allowed:
        yield f"{at}: {value!r} is not one of {', '.join(allowed)}"


def check_tools(tools, schema_key):
    names = [tool["name"] for tool in tools]
    if len(set(names)) < len(names):
        yield "tools: names must be unique"
    for tool in tools:
        if not NAME.fullmatch(tool["name"]):
            yield f"tools: invalid name {tool['name']!r}"
        schema = tool[schema_key]
        if schema.get("type") != "object" or schema.keys() & {"anyOf", "oneOf", "allOf"}:
            yield f"tools: the schema of {tool['name']} must be a plain object"


def check_ends(roles):
    if roles[:1] != ["user"]:
        yield "the conversation must start with a user turn"
    if roles[-1:] == ["assistant"]:
        yield "the conversation must not end on an assistant turn"


def check_arguments(at, text):
    try:
        value = json.loads(text)
    except (TypeError, ValueError):
        value = None
    if not isinstance(value, dict):
        yield f"{at}: arguments must be a string holding a JSON object"
    elif re.search("[\ud800-\udfff]", json.dumps(value, ensure_ascii=False)):
        yield f"{at}: lone surrogate in arguments"


def check_data_url(at, url):
    if not DATA_URL.fullmatch(url):
        yield f"{at}: invalid image"


class Calls:
    """Pairs tool calls with their results."""

    def __init__(self, id_pattern):
        self.id_pattern, self.seen, self.open = id_pattern, set(), []

    def call(self, at, call_id, name):
        if not self.id_pattern.fullmatch(call_id):
            yield f"{at}: call id must match {self.id_pattern.pattern}"
        if call_id in self.seen:
            yield f"{at}: duplicate call id {call_id}"
        if not NAME.fullmatch(name):
            yield f"{at}: invalid tool name {name!r}"
        self.seen.add(call_id)
        self.open.append(call_id)

    def result(self, at, call_id):
        if call_id in self.open:
            self.open.remove(call_id)
        else:
            yield f"{at}: result {call_id} answers no open call"

    def close(self, at):
        if self.open:
            yield f"{at}: no result directly after call {', '.join(self.open)}"
        self.open = []
