"""The formats, as data. A plan says, with no key, which values a format takes and how each becomes a number.

The pure backend runs a plan's `parse`. The native one compiles the plan's data, and calls `parse` to explain a bad row.
"""
