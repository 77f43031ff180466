"""An output folder appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from fpe_core.errors import FPEError

from .output import Output, finish, follow_umask, publishing, temporary_file
from .record import SUFFIX


class FolderOutput:
    def __init__(self, root: str, is_private: bool) -> None:
        self._root, self._is_private = root, is_private

    @contextmanager
    def new_file(self) -> Iterator[Output]:
        """It is removed unless it is kept."""
        with temporary_file(os.path.join(self._root, "new")) as file:
            yield Output(file, takes_record=True)

    def keep(self, output: Output, name: str) -> None:
        finish(output.file, self._is_private)
        self.make_folder(os.path.dirname(name))
        if os.path.lexists(path := os.path.join(self._root, name)):
            raise FPEError("two files would get one name, as when a partition is blanked. Rename one of them.")
        os.rename(output.file.name, path)

    def write(self, name: str, data: bytes) -> None:
        with self.new_file() as output:
            output.file.write(data)
            self.keep(output, name)

    def make_folder(self, name: str) -> None:
        os.makedirs(os.path.join(self._root, name), exist_ok=True)


@contextmanager
def open_folder(path: str, *, force: bool, is_private: bool, inputs: Sequence[str]) -> Iterator[FolderOutput]:
    """`inputs` starts with the input folder."""
    path = path.rstrip("/" + os.sep) or path
    _check_target(path, force, inputs)
    try:
        private = tempfile.mkdtemp(".tmp", ".fpe-", os.path.dirname(os.path.abspath(path)))
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    new, old = os.path.join(private, "new"), os.path.join(private, "old")
    try:
        os.mkdir(new, 0o700)
        yield FolderOutput(new, is_private)
        if not is_private:
            follow_umask(new, 0o777)
        with publishing(path):
            _check_target(path, force, inputs)
            if os.path.lexists(path):
                _refuse_loss(path, new)
                os.rename(path, old)
            try:
                os.rename(new, path)
            except OSError:
                if os.path.lexists(old):
                    private, undone = "", private  # if this fails too, the old folder must not be removed
                    os.rename(old, path)
                    private = undone
                raise
    finally:
        with suppress(FileNotFoundError):
            shutil.rmtree(private)


def _check_target(path: str, force: bool, inputs: Sequence[str]) -> None:
    if _is_within(path, inputs[0]) or any(_is_within(other, path) for other in inputs):
        raise FPEError(f"{path} lies in the input folder, or holds one of this command's inputs. Write elsewhere.")
    if not os.path.lexists(path):
        return
    if os.path.islink(path) or not os.path.isdir(path) or os.path.basename(path) in (".", ".."):
        raise FPEError(f"{path} is a link, the current folder, or not a folder. Choose another name.")
    if not force and os.listdir(path):
        raise FPEError(f"{path} already exists. Pass --force to replace it.")


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(os.path.realpath(folder), ""))


def _refuse_loss(old: str, new: str) -> None:
    """A slip in -o must not remove a folder that is no earlier output."""
    if os.path.exists(os.path.join(old, SUFFIX)):
        return
    for folder, _, names in os.walk(old):
        if not all(os.path.lexists(os.path.join(new, os.path.relpath(folder, old), name)) for name in names):
            raise FPEError(
                f"{old} has no record, and has files that the output would not replace. Remove it, or write elsewhere."
            )
