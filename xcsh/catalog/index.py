"""Which messages hold which words: FTS5 tables, each with a list of its words for substrings and typos.

The messages are spread over shards, for two reasons. A search can stop at the shards of the newest
sessions once it has a page. And FTS5 keeps deleted words until a table is rewritten, which must be quick.
"""

import json
from typing import NamedTuple

from xcsh.catalog import words
from xcsh.catalog.database import Database, as_text
from xcsh.catalog.word_list import WordList
from xcsh.text import fold

NO_SHARD = 0  # of a session whose text has not been read
SHARD_SIZE = 12 << 20
_FEW_WORDS = 256 << 10  # bytes of text whose words are added to a list; after more, it is made anew
_MOST_ADDITIONS = 32

Message = tuple[int, str]  # its number, and its text


class Draft(NamedTuple):
    messages: list[Message]
    word_list: str


class Index:
    """Changes are made inside `Database.writing`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._word_lists: dict[int, WordList] = {}
        self._version_listed = 0

    def matching(self, shard: int, expression: str) -> list[int]:
        """The numbers of the messages that match an FTS5 expression, ascending."""
        if shard == NO_SHARD:
            return []
        sql = f"SELECT group_concat(rowid) FROM text_{shard}(?)"  # twice as quick as a row for each
        numbers: list[int] = json.loads(f"[{self._database.value(sql, expression) or ''}]")
        return numbers

    def word_list(self, shard: int) -> WordList:
        if shard not in self._word_lists:
            self._word_lists[shard] = WordList(b"" if shard == NO_SHARD else self._lines_of(shard))
        return self._word_lists[shard]

    def _lines_of(self, shard: int) -> bytes:
        stored = self._database.long_values("words", "lines", f"shard = {shard}")
        return b"".join(stored) or self._words_in("main", f"text_{shard}").encode()

    def forget_word_lists(self) -> None:
        """Call this once the tables may have changed."""
        self._word_lists = {}

    def notice_other_writers(self) -> None:
        """Or a part of a word that another xcsh has stored meanwhile would be missed."""
        if (version := self._database.value("PRAGMA data_version")) != self._version_listed:
            self._word_lists, self._version_listed = {}, version

    def shard_with_room(self) -> int:
        sql = "SELECT number FROM shards WHERE number = (SELECT max(number) FROM shards) AND size < ?"
        return self._database.value(sql, SHARD_SIZE) or self.new_shard()

    def new_shard(self) -> int:
        shard = self._database.run("INSERT INTO shards (size) VALUES (0)")
        self._make_table("main", f"text_{shard}")
        return shard

    def _make_table(self, schema: str, table: str) -> None:
        options = "content='', columnsize=0, tokenize=ascii"
        self._database.run(f"CREATE VIRTUAL TABLE {schema}.{table} USING fts5(text, {options})")
        for setting in (("hashsize", 64 << 20), ("automerge", 16), ("pgsz", 16000)):
            self._database.run(f"INSERT INTO {schema}.{table} ({table}, rank) VALUES (?, ?)", *setting)

    def draft(self, messages: list[Message]) -> Draft:
        """Index messages in this connection's own memory, which takes no lock."""
        self._database.run("DROP TABLE IF EXISTS temp.draft")
        self._make_table("temp", "draft")
        with self._database.writing(locking=False):
            self._database.run_for_each("INSERT INTO draft (rowid, text) VALUES (?, ?)", _prepared(messages))
        return Draft(messages, self._words_in("temp", "draft"))

    def fill_from(self, shard: int, draft: Draft) -> None:
        """Make a new shard a copy of the last draft. FTS5 keeps all of an index in these two tables."""
        for part in ("data", "idx"):
            self._database.run(f"DELETE FROM text_{shard}_{part}")
            self._database.run(f"INSERT INTO text_{shard}_{part} SELECT * FROM temp.draft_{part}")
        self._database.run("UPDATE shards SET size = ? WHERE number = ?", _size(draft.messages), shard)
        self._database.run("INSERT INTO words VALUES (?, ?)", shard, draft.word_list)

    def add(self, shard: int, messages: list[Message]) -> None:
        size, prepared = _size(messages), _prepared(messages)
        self._database.run_for_each(f"INSERT INTO text_{shard} (rowid, text) VALUES (?, ?)", prepared)
        self._database.run("UPDATE shards SET size = size + ? WHERE number = ?", size, shard)
        listed = self._database.column("SELECT rowid FROM words WHERE shard = ? ORDER BY rowid", shard)
        if listed and size < _FEW_WORDS:
            new = {word for _, text in prepared for word in words.split(fold(text))}
            if len(listed) > _MOST_ADDITIONS:
                new.update(self._take_additions(shard, after=listed[0]))
            self._database.run("INSERT INTO words VALUES (?, ?)", shard, _as_lines("\n".join(new)))
        else:
            self._database.run("DELETE FROM words WHERE shard = ?", shard)

    def _take_additions(self, shard: int, *, after: int) -> list[str]:
        """So that they can be joined into one row, which is far quicker than listing the shard anew."""
        additions = "FROM words WHERE shard = ? AND rowid > ?"
        lines = "".join(self._database.column(f"SELECT lines {additions}", shard, after))
        self._database.run(f"DELETE {additions}", shard, after)
        return list(filter(None, lines.split("\n")))

    def remove(self, shard: int, messages: list[Message]) -> None:
        """Leave no trace of these messages, which are given as they were added."""
        table, size = f"text_{shard}", _size(messages)
        sql = f"INSERT INTO {table} ({table}, rowid, text) VALUES ('delete', ?, ?)"
        self._database.run_for_each(sql, _prepared(messages))
        self._database.run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        self._database.run("UPDATE shards SET size = size - ? WHERE number = ?", size, shard)
        self._database.run("DELETE FROM words WHERE shard = ?", shard)

    def unlisted_shards(self) -> list[int]:
        return self._database.column(
            "SELECT number FROM shards WHERE number NOT IN (SELECT shard FROM words)"
        )

    def list_words(self) -> None:
        for shard in self.unlisted_shards():
            self._database.run(
                "INSERT INTO words VALUES (?, ?)", shard, self._words_in("main", f"text_{shard}")
            )

    def _words_in(self, schema: str, table: str) -> str:
        view = f"temp.words_in_{table}"
        self._database.run(
            f"CREATE VIRTUAL TABLE IF NOT EXISTS {view} USING fts5vocab({schema}, {table}, row)"
        )
        return _as_lines(self._database.value(f"SELECT group_concat(term, char(10)) FROM {view}") or "")


def _prepared(messages: list[Message]) -> list[Message]:
    """In any order but ascending, FTS5 is far slower."""
    return [(number, words.for_index(as_text(text))) for number, text in sorted(messages)]


def _as_lines(joined: str) -> str:
    return f"\n{joined}\n"


def _size(messages: list[Message]) -> int:
    return sum([len(text) for _, text in messages])
