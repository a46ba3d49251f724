"""The whole Markdown page, as a renderer with HTML switched on shows it."""

import pytest
from markdown_it import MarkdownIt

from tests.conftest import xcsh
from tests.sessions import Builder, call

TAG = "<img src=x onerror=y>"


def rendered(builder):
    renderer = MarkdownIt("commonmark", {"html": True}).enable("table")
    renderer.validateLink = lambda url: True
    return renderer.render(xcsh("export", builder.save()).stdout)


@pytest.mark.parametrize(
    "words",
    [
        f"    ```\n{TAG}",
        f"- a\n  ```\n{TAG}",
        f"`a\nb` {TAG} `c`",
        f"a|b\n-|-\n`a|{TAG}`",
        "![a](https://example.org/a.png)",
        "![a]\n\n[a]: https://example.org/a.png",
        "[a](javascript:alert(1))",
    ],
)
def test_stored_text_makes_no_image_or_link_wherever_it_stands(words):
    builder = Builder(title=words).chat(words, words).reply(call("c", command=words), model=f"p/{words[:4]}")
    builder.header["cwd"] = f"/{words}"
    builder.result("c", words).message("fileMention", files=[{"path": words}])
    builder.message("assistant", content=[], stopReason="error", errorMessage=words)
    page = rendered(builder.add("compaction", summary=words, firstKeptEntryId="none"))
    assert "<img" not in page and 'href="javascript' not in page
    assert page.count("<h2>") == 5


def test_indented_code_is_not_mangled():
    assert "<pre><code>a&lt;b\n</code></pre>" in rendered(Builder().chat("Why?", "So:\n\n    a<b"))


@pytest.mark.parametrize("first", ["- a", "- a\n  ```", "[b]: https://example.org", "- " * 30 + "a"])
def test_a_message_does_not_change_how_the_next_is_shown(first):
    page = rendered(Builder().user("go").reply(first).reply("  [b]"))
    assert page.endswith("<hr />\n<p>[b]</p>\n")
