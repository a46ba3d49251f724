from html.parser import HTMLParser

from tests.conftest import one_line_error, xcsh, xcsh_json
from tests.sessions import Builder, call, messages_of, said, text

MARKUP = '<script>alert(1)</script><img src=x onerror="alert(1)">'


def conversation(words="plain"):
    builder = Builder(title=words).chat("first", "abandoned").at(1)
    builder.reply(words, call("c", command=words), stop="toolUse").result("c", f"```\n{words}")
    builder.add("compaction", summary="the summary", firstKeptEntryId="none", tokensBefore=1)
    images = [{"type": "image", "mimeType": kind, "data": "AAAA"} for kind in ("image/png", 'x" onload="y')]
    return builder.message("user", content=[text(words), *images]).save()


def test_markdown_has_the_whole_active_branch_with_output_fenced():
    page = xcsh("export", conversation()).stdout
    assert page.startswith("# plain\n")
    assert "## You\n\nfirst" in page and "the summary" in page and "abandoned" not in page
    assert "\n````output\n```\nplain\n````\n" in page


def test_html_keeps_stored_text_as_text_and_needs_nothing_else():
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(xcsh("export", conversation(MARKUP), "--format", "html").stdout)
    assert "script" not in dict(tags)
    assert [attributes for tag, attributes in tags if tag == "img"] == [
        {"alt": "", "src": "data:image/png;base64,AAAA"}
    ]
    assert "".join(texts).count(MARKUP) >= 6


def test_jsonl_is_the_active_branch_and_imports_with_the_same_context(project):
    source = conversation()
    assert xcsh("export", source, "-o", "out.jsonl").returncode == 0
    assert "abandoned" not in said(messages_of(project / "out.jsonl"))
    imported = xcsh("import", "out.jsonl").stdout.strip()
    assert xcsh_json("show", imported)["messages"] == xcsh_json("show", source)["messages"]


def test_an_existing_file_is_never_overwritten(project):
    (project / "out.md").write_text("mine")
    assert "already exists" in one_line_error(xcsh("export", conversation(), "-o", "out.md"))
    assert [path.read_text() for path in project.iterdir()] == ["mine"]


def test_markdown_lets_no_tag_through_outside_code():
    page = xcsh("export", Builder().chat("a <b> `<i>`\n```\n<u>", "<script>").save()).stdout
    assert "\na &lt;b> `<i>`\n```\n<u>\n```\n" in page and "\n&lt;script>\n" in page
