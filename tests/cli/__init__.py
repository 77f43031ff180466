"""The `fpe` command and its config."""
