"""What is particular to one format."""
