"""The query engines. Spark has a folder of its own, since it needs Java."""
