"""The live session, the path that replaces it, hooks and slash commands. No terminal code."""
