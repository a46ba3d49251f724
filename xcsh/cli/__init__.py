"""Arguments, printing and exit statuses. Everything else is imported late."""
