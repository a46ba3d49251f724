"""One model request or tool run: blocking work that knows nothing of the live session."""
