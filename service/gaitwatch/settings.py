"""The service's settings. Each is also a `GAITWATCH_*` variable."""

import os
from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

DEFAULT_PORT = 8000
DEFAULT_FAR = 0.01


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GAITWATCH_", env_ignore_empty=True, hide_input_in_errors=True)

    host: str = "127.0.0.1"
    port: int = Field(DEFAULT_PORT, ge=0, le=65535)
    data_dir: Path = Path("gaitwatch-data")
    media_dir: Path | None = None
    admin_key: SecretStr | None = None
    projection: Literal["elda", "kfda"] = "elda"
    upload_workers: int = Field(min(os.cpu_count() or 1, 4), ge=1)
    max_upload_mb: int = Field(1024, ge=1)
    event_days: float = Field(30, gt=0)

    @property
    def media_folder(self) -> Path:
        """The only place from which files may be replayed as cameras."""
        return (self.media_dir or self.data_dir / "media").resolve()
