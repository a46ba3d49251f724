"""What a real renderer, with HTML switched on, makes of the Markdown that we write."""

import os
import random
import re

import pytest
from markdown_it import MarkdownIt

from xcsh.text import one_line
from xcsh.view import plain_markdown, safe_markdown

EXAMPLES = int(os.environ.get("XCSH_TEST_EXAMPLES", 1500))
MARGINS = [" ", "  ", "   ", "    ", "\t", "> ", ">", "- ", "-", "* ", "1. ", "10) ", "-\t", "- " * 6, "# "]
WHOLE_LINES = ["", "", "```", "````", "~~~", "```py", "``` a|b", "---", "===", "-|-", "|-|", "|a|", "a|b"]
PIECES = [
    *["`", "`", "`", "``", "```", "~~~", "\\", "\\", "|", " ", " ", "\t", "\xa0", "a", "*", "_", "&", '"'],
    *["<", ">", "[", "]", "(", ")", "!", ":", "](", "]:", "![", "[r]", "&#58;", "@a.b>", "<1", "# "],
    *["<img src=x onerror=y>", "<b>", "`<b>`", "`a|b`", "<!--", "<?", "<script>", "<div", "<pre>", "<p@a.b>"],
    *["![a](https://x/y)", "![r]", "[r]: https://x/y", "[a](https://x", "[a](b)", "<https://x>"],
    *["javascript:x", "[a](javascript:x)", "<javascript:x>", "[a](java&#115;cript:x)", "https://x"],
]
ORDINARY = [
    "Use `Vec<T>` or ``a`<b>``, **not** *this*; a < b && c > d, 1<2, `ls | wc`.",
    "# Plan\n\n1. one\n2. two\n   - inner `<i>`\n   - more\n\n---\n\n> quoted `<q>`\n> on",
    "1. Run:\n   ```sh\n   cat <in >out\n   ```\n2. Done",
    "- a\n\n  - b\n\n    ```html\n    <p>\n\n    ![x](y)\n    ```\n\n    after\n- c",
    "Code:\n\n    if (a<b) x = `y`;\n\n    <br>\n\nafter",
    "- item\n\n      a<b\n\n- next",
    "\tif a<b {\n\t\treturn\n\t}",
    "```make\nall:\n\tcc <x\n```",
    "~~~\n```\n<u>\n```\n~~~",
    "  ```\n  <u>\n    x\n  ```",
    "> ```c\n> a<b\n> ```",
    "a `span <b>\nover lines` ends",
    "| type | use |\n|---|:-:|\n| `List<T>` | `a \\| b` |",
    '[docs](https://x.org/a_(b)?c=1&d=2 "Title"), [`f<T>`](src/a.py:12), [up](#top), <https://x.org>',
    "[a link\nover lines](https://x.org) from <me@x.org>",
    "- [ ] todo\n- [x] done: vec![1], \\*not\\* \\<b> \\`tick\\` &amp; a[0]: b",
]


@pytest.fixture(params=["commonmark", "tables"])
def renderer(request):
    renderer = MarkdownIt("commonmark", {"html": True})
    renderer.validateLink = lambda url: True  # not every renderer refuses a script's address
    return renderer.enable(["table", "strikethrough"]) if request.param == "tables" else renderer


def odd_markdown(chance):
    pieces = chance.sample(PIECES, chance.choice([4, 10, len(PIECES)]))
    margins = chance.sample(MARGINS, 4)
    lines = []
    for _ in range(chance.randint(1, 9)):
        words = "".join(chance.choices(pieces, k=chance.randint(1, 8)))
        margin = "".join(chance.choices(margins, k=chance.choice([0, 0, 1, 1, 2, 3])))
        lines.append(margin + (chance.choice(WHOLE_LINES) if chance.random() < 0.4 else words))
    return "\n".join(lines)


def harm_in(tokens):
    for token in tokens:
        scheme = re.match(r"([a-z][a-z0-9+.-]*):", token.attrs.get("href", "").lower())
        if token.type in ("html_block", "html_inline", "image"):
            yield token
        if scheme and scheme[1] not in ("http", "https", "mailto"):
            yield token
        yield from harm_in(token.children or [])


def assert_harmless(renderer, written, source):
    found = {}
    tokens = renderer.parse(written + "\n\n## next", found)
    assert not list(harm_in(tokens)) and not found.get("references"), repr(source)
    opening, heading, _ = tokens[-3:]
    assert (opening.tag, opening.level, heading.content) == ("h2", 0, "next"), repr(source)


def test_no_text_makes_html_an_image_or_a_script_link_or_reaches_what_follows(renderer):
    chance = random.Random(1)
    for _ in range(EXAMPLES):
        text = odd_markdown(chance)
        assert_harmless(renderer, safe_markdown.rewrite(text), text)


def test_text_that_is_taken_for_plain_does_no_harm_as_it_stands(renderer):
    chance = random.Random(3)
    pieces = [*PIECES, *MARGINS, *["\n", "\n```\n", "a", "`"] * 8]
    texts = ("".join(chance.choices(pieces, k=chance.randint(1, 9))) for _ in range(EXAMPLES * 5))
    plain = list(filter(plain_markdown.is_plain, texts))
    assert len(plain) > EXAMPLES // 10
    for text in plain:
        assert_harmless(renderer, text, text)


def test_any_title_or_note_reads_as_it_was_written(renderer):
    chance = random.Random(2)
    for _ in range(EXAMPLES // 5):
        line = one_line(odd_markdown(chance)) or "a"
        for form, tags in (("# {}", []), ("*{}*", ["em", "em"])):
            _, inline, _ = renderer.parse(form.format(plain_markdown.literal(line)))
            assert [token.tag for token in inline.children if token.type != "text"] == tags, repr(line)
            assert "".join(token.content for token in inline.children) == line


@pytest.mark.parametrize("reply", ORDINARY)
def test_an_ordinary_reply_renders_as_it_was_meant(renderer, reply):
    assert renderer.render(safe_markdown.rewrite(reply) + "\n") == renderer.render(reply + "\n")


def test_a_fence_on_the_line_of_its_bullet_stays_in_the_item(renderer):
    page = renderer.render(safe_markdown.rewrite("Do:\n- ```\n  a<b\n  ```"))
    assert re.search(r"<li>\s*<pre><code>a&lt;b\n</code></pre>\s*</li>", page)


def test_a_bare_url_cannot_take_the_backtick_of_a_code_span():
    assert safe_markdown.rewrite("https://x/`<b>` https://y `a`") == "https:&#47;/x/`<b>` https://y `a`"
