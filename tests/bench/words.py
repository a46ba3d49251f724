"""Seeded text with the statistics that matter to a search: a few common words and a long tail."""

# ruff: noqa: SIM905 - as list literals these would take a line a word.
import itertools

COMMON = """the to a and of in is it that for this with not on we you be so as if now test file can but are
from when will error function should then use line code which all one return call no add run change fix
request value type check data new only there because before after each first still does why what how
config module build retry cache server client query update remove string list user path import handler
timeout response method class branch commit token index schema output missing instead already""".split()
ONSETS = "t t t s s s n n r r r l l d d h h c c m m p p f g w b v k j st tr th th sh ch pr pl cr qu".split()
VOWELS = "e e e e e e a a a a o o o i i i i u u ea ou io".split()
CODAS = [""] * 14 + "n n n r r s s t t l d m nt st ng ck x".split()
ENDINGS = [""] * 9 + "s s ed ing er ly tion y".split()
FOREIGN = "— → ✓ … café naïve Größe µs “quoted” 連線".split()
COMMON_CHINESE = "的 是 在 了 我們 這個 資料庫 連線 測試 錯誤 檔案 函式 請求 修改 設定 因為 所以 可以".split()
VOCABULARY = 40_000


def english_word(rng):
    count = rng.choice((1, 2, 2, 2, 3))
    syllables = (rng.choice(ONSETS) + rng.choice(VOWELS) + rng.choice(CODAS) for _ in range(count))
    return "".join(syllables) + rng.choice(ENDINGS)


def chinese_word(rng):
    # Skewed over 3,500 characters, about as many as everyday writing uses.
    return "".join(chr(0x4E00 + 5 * int(3500 * rng.random() ** 3)) for _ in range(rng.choice((1, 2, 2, 3))))


def unique_word(rng):
    """A word that no generated text holds, since none has a z."""
    return "z" + "".join(rng.choice("aeiou") + rng.choice("bdfgklmnprstv") for _ in range(5))


def zipf_sample(rng, common, new_word):
    """A million words in their natural proportions, so that a uniform draw from it is cheap and Zipfian."""
    vocabulary = dict.fromkeys(common)
    while len(vocabulary) < VOCABULARY:
        vocabulary[new_word(rng)] = None
    weights = list(itertools.accumulate(1 / (rank + 2.7) for rank in range(VOCABULARY)))
    return rng.choices(list(vocabulary), cum_weights=weights, k=1_000_000)


class Text:
    """Prose for messages, and source code for tool output."""

    def __init__(self, rng, chinese=False):
        self.rng = rng
        self.words = zipf_sample(rng, COMMON, english_word)
        self.common = "資料庫連線" if chinese else "request"
        if chinese:
            self.plain = zipf_sample(rng, [*COMMON_CHINESE, self.common], chinese_word)
            marks = rng.choices(("", "，", "。", "。\n\n"), (85, 9, 5, 1), k=len(self.plain))
            self.tokens = [word + mark for word, mark in zip(self.plain, marks, strict=True)]
        else:
            self.plain = self.words
            self.tokens = [self._decorate(word) for word in self.words]
        self.token_bytes = len("".join(self.tokens).encode()) / len(self.tokens)
        self.source = "".join(self._code_line() for _ in range(100_000))
        self.instructions = self.prose(30_000)

    def _decorate(self, word):
        roll = self.rng.random()
        if roll > 0.17:
            return word + " "
        other = self.rng.choice(self.words)
        if roll > 0.11:
            return f"{word}, "
        if roll > 0.05:
            return f"{word}. {other.capitalize()} "
        if roll > 0.04:
            return f"{word}.\n\n{other.capitalize()} "
        if roll > 0.003:
            forms = ("`{}_{}` ", "`{}.{}()` ", "src/{}/{}.py ", "**{} {}** ", "{}:\n- {} ", "({} {}) ")
            return self.rng.choice(forms).format(word, other)
        if roll > 0.001:
            return self.rng.choice(("\n\n## {} {}\n\n", "\n```python\n{} = {}()\n```\n")).format(word, other)
        return self.rng.choice(FOREIGN) + " "

    def _code_line(self):
        forms = (
            "def {}_{}({}, {}):\n",
            '    {} = {}.{}("{}")\n',
            "    if {} not in {}.{}_{}:\n",
            "        return {}[{}] + {}({})\n",
            "    # {} {} {} {}\n",
            "src/{}/{}.py:41:\t{} {}\n",
        )
        return self.rng.choice(forms).format(*self.rng.choices(self.words, k=4))

    def prose(self, size):
        """About `size` bytes of sentences with light Markdown."""
        return "".join(self.rng.choices(self.tokens, k=max(2, round(size / self.token_bytes)))).strip()

    def boilerplate(self, size):
        """An agent's own prompt text, which is the same in every session."""
        return self.instructions[: size * len(self.instructions) // 30_000]

    def title(self):
        return " ".join(self.rng.choices(self.plain, k=4)).capitalize()

    def code(self, size):
        start = self.rng.randrange(len(self.source) - size)
        return self.source[start : start + size]

    def path(self):
        return "src/{}/{}.py".format(*self.rng.choices(self.words, k=2))
