"""The errors for a file that cannot be read."""

from fpe_core.errors import FPEError


def damaged(cause: str) -> FPEError:
    return FPEError(f"the Parquet file is damaged or cut short: {cause}. Copy or export it again.")


def too_large(limit: str) -> FPEError:
    return FPEError(f"the Parquet file is damaged, or is past the limit of {limit}. Export it in smaller parts.")
