"""Find, resume and switch coding-agent sessions."""

__version__ = "0.1.0"
