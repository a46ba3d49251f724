"""Gemini CLI's, Qwen Code's and Copilot CLI's files, as editors and crashes leave them."""

import json
from pathlib import Path

import pytest

from tests.sources import copilot_store, gemini_store, qwen_store
from tests.sources.logs import entries, listed, summary


@pytest.fixture(params=[gemini_store, qwen_store, copilot_store])
def path(request):
    request.param.write("go", "ls", "a", "done")
    return Path(*listed())


def test_a_bom_crlf_blank_lines_spaces_and_key_order_change_nothing(path):
    clean = entries(path)
    lines = [json.dumps(json.loads(line), sort_keys=True) for line in path.read_text().splitlines()]
    path.write_text("\ufeff" + "\r\n\r\n".join(lines))
    assert entries(path) == clean


def test_unknown_records_are_skipped_and_a_torn_line_is_counted(path):
    _, *clean = entries(path)
    path.write_bytes(path.read_bytes() + b'{"type":"new","data":7,"id":[]}\n{"id":"torn')
    header, *rest = entries(path)
    assert rest == clean and len(header["lostLines"]) == 1


def test_an_id_cannot_become_an_option(path):
    session_id = summary(path).row.id
    for file in path.parent.iterdir():
        file.write_text(file.read_text().replace(session_id, "--yolo"))
    assert summary(path).row.id == "yolo"
