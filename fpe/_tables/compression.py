"""gzip and zstd: known by content on the way in, and by name on the way out."""

import os
import re
import sys
import zlib
from typing import Any, BinaryIO

from fpe_core.errors import FPEError

_BY_SUFFIX = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd"}
_GZIP_LEVEL = 2  # tokens hardly compress: the usual level takes twice as long, to save a twentieth
_OTHER_SUFFIXES = ".bz2 .bz .xz .lzma .lz .lz4 .lzo .z .zz .br .sz .snappy .deflate .zip .7z .rar .tar .tgz .tbz2 .txz"


def compression_of(head: bytes) -> str | None:
    if re.match(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", head):  # the second is a frame to skip
        return "zstd"
    return "gzip" if head.startswith(b"\x1f\x8b") else None


def compression_for(name: str) -> str | None:
    stem, suffix = os.path.splitext(name.lower())
    if suffix in _OTHER_SUFFIXES.split() or (suffix in _BY_SUFFIX and stem.endswith(".tar")):
        raise FPEError(
            "the output's name promises an archive or a compression that fpe does not write. Use .gz or .zst."
        )
    return _BY_SUFFIX.get(suffix)


def bare_name(name: str) -> str:
    """In lower case, and without the suffix of its compression."""
    stem, suffix = os.path.splitext(name.lower())
    return stem if suffix in _BY_SUFFIX else name.lower()


class Decompressed:
    def __init__(self, file: BinaryIO, compression: str) -> None:
        import gzip

        self._compression = compression
        self._errors: Any = (EOFError, zlib.error, gzip.BadGzipFile if compression == "gzip" else _zstd().ZstdError)
        self._file = gzip.GzipFile(fileobj=file, mode="rb") if compression == "gzip" else _zstd().ZstdFile(file)

    def read(self, size: int) -> bytes:
        try:
            return bytes(self._file.read(size))
        except self._errors as error:  # their messages may quote the file
            if "too much memory" in str(error):
                raise FPEError(
                    "the zstd data needs a window over the limit of 128 MiB. Pipe it in from zstd -dc."
                ) from None
            raise FPEError(
                f"the compressed data ({self._compression}) is damaged or cut short. Fetch the file again."
            ) from None


def compressor(compression: str) -> Any:
    """It has `compress` and `flush`. The output holds no name and no time."""
    if compression == "gzip":
        return zlib.compressobj(_GZIP_LEVEL, wbits=16 + zlib.MAX_WBITS)
    return _zstd().ZstdCompressor(options={_zstd().CompressionParameter.checksum_flag: 1})


def _zstd() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd
