"""Find, resume and switch coding-agent sessions."""

__version__ = "0.2.0"
