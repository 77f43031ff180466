"""Encrypts, decrypts and re-keys whole files and folders. It parses no arguments and prints nothing."""
