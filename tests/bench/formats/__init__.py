"""Generated sessions in each agent's own format: its kinds of line, their key order and their sizes."""
