"""Real prose, read at run time and cut into prompts and replies.

By default it is Python's own: the docstrings and comments of the standard library, and the pages of `help()`.
That text is copyright the Python Software Foundation and others, under the PSF License. None is kept here.
"""

import ast
import re
import sys
import sysconfig
import tokenize
from pathlib import Path
from pydoc_data.topics import topics

DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
COMMENT_BLOCK = re.compile(r"(?:^[ \t]*#.*\n)+", re.MULTILINE)
COMMENT_MARK = re.compile(r"^[ \t]*#+", re.MULTILINE)
TEST_FOLDERS = {"test", "tests", "idle_test"}  # Not every Python ships them.


def python_texts():
    yield from topics.values()
    library = Path(sysconfig.get_path("stdlib"))
    for name in sorted(sys.stdlib_module_names):
        for path in sorted([*library.glob(f"{name}.py"), *library.glob(f"{name}/**/*.py")]):
            if TEST_FOLDERS.isdisjoint(path.relative_to(library).parts):
                yield from docstrings_and_comments(path)


def docstrings_and_comments(path):
    with tokenize.open(path) as file:
        source = file.read()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, DOCUMENTED) and (docstring := ast.get_docstring(node)):
            yield docstring
    for block in COMMENT_BLOCK.findall(source):
        yield COMMENT_MARK.sub("", block)


def folder_texts(folder):
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".txt", ".rst", ".md"):
            yield path.read_text(encoding="utf-8", errors="replace")


def is_prose(paragraph):
    """Whether it is sentences, and not code, a table or a heading."""
    words = paragraph.split()
    plain = [word for word in words if word.strip(".,;:").isalpha()]
    return len(plain) >= 6 and len(plain) >= 0.7 * len(words)


def paragraphs(texts):
    """The paragraphs of prose in their order, without repeats, so that no two messages are the same."""
    unique = {}
    for text in texts:
        for paragraph in filter(is_prose, re.split(r"\n\s*\n", text)):
            words = tuple(re.findall(r"\w+", paragraph.lower()))
            unique.setdefault(words, " ".join(paragraph.split()))
    return list(unique.values())


def turns(paragraphs, rng):
    """Pairs of a prompt, which is one paragraph, and a reply of log-normal length with a median of 600 B."""
    remaining = iter(paragraphs)
    for prompt in remaining:
        reply, size = [], rng.lognormvariate(6.4, 0.9)
        for paragraph in remaining:
            reply.append(paragraph)
            if sum(map(len, reply)) >= size:
                yield prompt, "\n\n".join(reply)
                break
