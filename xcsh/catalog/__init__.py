"""Many session files: where they lie, listing, searching, the trash and relinking."""
