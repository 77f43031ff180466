"""The tests of fpe._tables, most of them through the command."""
