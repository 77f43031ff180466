"""Finds the chosen values in text files, and puts tokens in their places. native/files/ holds the compiled twins."""
