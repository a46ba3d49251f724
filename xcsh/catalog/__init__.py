"""Many session files: where they lie, listing, searching and housekeeping."""
