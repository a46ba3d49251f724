"""Pictures of the running program, for the README and for looking over each screen."""
