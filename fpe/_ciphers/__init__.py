"""The public classes of the modes."""
