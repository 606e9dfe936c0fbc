"""Where the encryption key comes from: a variable or a file."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa
from cryptography.exceptions import InvalidTag

from gaitwatch.errors import InputError
from gaitwatch.runtime.files import owner_only
from gaitwatch.settings import Settings
from gaitwatch.storage import facts
from gaitwatch.storage.backends import unavailable
from gaitwatch.storage.codec import Codec, new_key_text

KEY_FORM = "A key is 64 hexadecimal digits, as from `openssl rand -hex 32`."


class Keyring:
    """Finds, makes and replaces the encryption key."""

    def __init__(self, settings: Settings) -> None:
        self.text = settings.encryption_key and settings.encryption_key.get_secret_value()
        self.file = settings.encryption_key_file or settings.data_dir / "encryption.key"
        self.source = "GAITWATCH_ENCRYPTION_KEY" if self.text else str(self.file)
        self._next_file = self.file.with_name(f"{self.file.name}.next")

    def unlock(self, connection: sa.Connection, offered: Path | None = None) -> Codec:
        """The database's key. A new one takes that of the settings, else the offered file's, else makes one."""
        if facts.read(connection, facts.KEY_CHECK) is None:
            if not self.text and not self.file.exists():
                self.prepare_next(_text(offered).strip() if offered else None)
                self.adopt_next()
            codec = parse_key(self.text or _text(self.file), self.source)
            mark_key(connection, codec)
            return codec
        if fitting := fitting_key(connection, self.text or _text(self.file)):
            return fitting
        if not self.text and (fitting := fitting_key(connection, _text(self._next_file))):
            self.adopt_next()  # a rotation was cut short after its commit
            return fitting
        message = f"{self.source} is missing, or is not the key of this database. Put the right key back."
        raise InputError("wrong_encryption_key", message)

    def check_kept(self, connection: sa.Connection, codec: Codec) -> None:
        """Whatever is sealed with a key that the next start will not have is lost."""
        if not self.text and not os.access(self.file, os.F_OK):
            raise unavailable(OSError(f"{self.file} is missing; put it back"))
        if not fits(connection, codec):
            raise unavailable(OSError("the encryption key has been rotated; restart the service with the new one"))

    def find(self) -> Codec | None:
        """The key that the settings give, whatever it opens."""
        text = self.text or _text(self.file)
        return parse_key(text, self.source) if text else None

    def prepare_next(self, text: str | None = None) -> Codec:
        """This key or a new one, safely on disk before anything is sealed with it."""
        text = text or new_key_text()
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(self._next_file, "w", opener=owner_only) as file:
            file.write(text + "\n")
            file.flush()
            os.fsync(file.fileno())
        return Codec.from_text(text)

    def adopt_next(self) -> Path | None:
        """Returns where the former key is kept, since earlier backups need it."""
        retired = None
        if self.file.exists():
            retired = Path(shutil.copy(self.file, f"{self.file}.retired-{time.time_ns() // 10**6}"))
        self._next_file.replace(self.file)
        return retired


def parse_key(text: str, source: str) -> Codec:
    try:
        return Codec.from_text(text)
    except ValueError:
        raise InputError("bad_key", f"{source} holds no key. {KEY_FORM}") from None


def mark_key(connection: sa.Connection, codec: Codec) -> None:
    facts.write(connection, facts.KEY_CHECK, codec.seal(b"", facts.KEY_CHECK))


def fits(connection: sa.Connection, codec: Codec) -> bool:
    with suppress(InvalidTag):
        codec.open(facts.read(connection, facts.KEY_CHECK) or b"", facts.KEY_CHECK)
        return True
    return False


def fitting_key(connection: sa.Connection, text: str) -> Codec | None:
    with suppress(ValueError):
        if fits(connection, codec := Codec.from_text(text)):
            return codec
    return None


def read_key_file(file: Path) -> Codec:
    return parse_key(_text(file), str(file))


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace") if file.exists() else ""
