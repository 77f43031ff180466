"""Parquet. The chosen leaves are written anew, all others are copied byte for byte, and the footer is corrected."""

from .table import ParquetTable

__all__ = ["ParquetTable"]
