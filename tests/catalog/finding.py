"""Short ways to list and search, as a command would."""

from pathlib import Path

from xcsh.catalog.query import Query
from xcsh.catalog.scopes import EVERYWHERE
from xcsh.catalog.search import Search
from xcsh.catalog.sessions import Catalog
from xcsh.catalog.stores import Stores


def rows(scope=EVERYWHERE, session_dir=""):
    return Catalog(Stores(session_dir)).refresh(scope).sessions(scope)


def hits(text, catalog=None):
    catalog, query = catalog or Catalog(Stores()).refresh(EVERYWHERE), Query(text)

    def ask():
        search = Search(catalog, query, catalog.select(EVERYWHERE, query))
        return list(search.hits(list(filter(None, search.matches()))).values())

    return catalog.recovering(ask)


def found(text):
    return [hit.row.name for hit in hits(text)]


def cache_file():
    return Path.home() / ".cache/xcsh-sessions/sessions.db"


def cache_holds(word):
    """The index stores a word as its difference from the one before, so a large part is proof enough."""
    return any(word[2:].encode() in path.read_bytes() for path in cache_file().parent.iterdir())
