"""Lists a folder's files."""

import os
from dataclasses import dataclass, field

from fpe_core.errors import FPEError

from .record import SUFFIX

MOST_FILES = 50_000  # and folders
DEEPEST = 64
# They look like tables, but hold statistics or old copies of other files' values.
_BOOKKEEPING = (".git", ".hoodie", "_delta_log", "_spark_metadata", "_temporary", "_metadata", "_common_metadata")


@dataclass(repr=False)
class Listing:
    """Names are relative, with slashes."""

    files: list[str] = field(default_factory=list)
    empty_folders: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # with what each is


def list_folder(root: str) -> Listing:
    listing, count, waiting = Listing(), 0, [""]
    for folder in waiting:
        if folder.count("/") > DEEPEST:
            raise FPEError(f"the folders are nested over the limit of {DEEPEST} levels. Give a deeper one.")
        before = count
        with os.scandir(os.path.join(root, folder)) as entries:
            for entry in entries:
                if (count := count + 1) > 2 * MOST_FILES or len(listing.files) > MOST_FILES:
                    break
                name = folder + entry.name
                if entry.name in _BOOKKEEPING:
                    listing.left_out[name] = "another tool's own records"
                elif entry.is_dir(follow_symlinks=False):
                    waiting.append(name + "/")
                elif not entry.is_file(follow_symlinks=False):
                    listing.left_out[name] = "a link, or not a regular file"
                elif not entry.name.endswith(SUFFIX):
                    listing.files.append(name)
                elif name != SUFFIX and not os.path.exists(entry.path.removesuffix(SUFFIX)):
                    listing.left_out[name] = "a record with no table"
        if count > 2 * MOST_FILES or len(listing.files) > MOST_FILES:
            raise FPEError(
                f"the folder is over the limit of {MOST_FILES:,} files, or of {2 * MOST_FILES:,} with its folders. "
                "Give its parts one at a time."
            )
        if folder and count == before and "=" not in folder:
            listing.empty_folders.append(folder)
    listing.files.sort()
    return listing
