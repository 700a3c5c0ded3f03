"""Read small text files, and write private ones so that a crash leaves the old or the new."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from golfd.errors import InputError

MAX_TEXT_CHARACTERS = 8_000_000
DRAFT_SUFFIX = ".draft"


def read_text(path: Path, what: str) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_TEXT_CHARACTERS + 1)
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"the {what} {path} is not UTF-8 text; save it again as UTF-8") from None
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"the {what} {path} is longer than {MAX_TEXT_CHARACTERS:,} characters")
    return text


def write_private(path: Path, content: bytes) -> None:
    """A new file is for its owner alone. One that exists keeps its owner and its group's rights."""
    path = path.resolve()
    descriptor, draft = tempfile.mkstemp(DRAFT_SUFFIX, f".{path.name}.", path.parent)
    try:
        with open(descriptor, "wb") as file:
            with suppress(FileNotFoundError, PermissionError):
                old = path.stat()
                os.fchown(descriptor, old.st_uid, old.st_gid)
                os.fchmod(descriptor, old.st_mode & 0o640)
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    except BaseException:
        os.unlink(draft)
        raise
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
