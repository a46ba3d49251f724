"""The parsed command line."""


class Options:
    def __init__(self) -> None:
        self.command = ""
        self.words: list[str] = []
        self.continue_last = False
        self.resume: str | bool = False  # True asks for the picker
        self.fork: str | None = None
        self.prompt: str | None = None
        self.session_dir = ""
        self.no_session = False
        self.model = ""
        self.thinking = ""
        self.yes = False
        self.cd = False
        self.recover = False
        self.plain = False
        self.all = False
        self.repo = False
        self.limit = ""
        self.json = False
        self.tsv = False
        self.format = ""
        self.to = ""
        self.in_agent = ""
        self.output = ""
        self.entry = ""
        self.stat = False
        self.list = False
        self.batch = False
        self.dry_run = False
        self.help = False
        self.version = False
