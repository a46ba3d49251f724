"""Sessions as lines of styled text, for both front ends and the printing commands."""
