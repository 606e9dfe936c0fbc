"""The settings of a service or a worker. Each is also a `GAITWATCH_*` variable."""

from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from joblib import cpu_count  # unlike os.cpu_count, it heeds a container's limit
from pydantic import AfterValidator, Field, FilePath, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from gaitwatch.schema.cameras import DEFAULT_LABEL

DEFAULT_PORT = 8000
CAMERAS_PER_CORE = 8
MIN_ADMIN_KEY_LENGTH = 12  # 72 bits, if chosen at random


def _url_of(*schemes: str) -> AfterValidator:
    def check(url: SecretStr) -> SecretStr:
        try:
            parts = urlsplit(url.get_secret_value())
            is_sound = parts.scheme in schemes and parts.hostname and parts.port != 0
        except ValueError:  # its message may quote a password
            is_sound = False
        if not is_sound:
            raise ValueError(f"write it as {schemes[0]}://user:password@host:port, with / # ? in a password as %XX")
        return url

    return AfterValidator(check)


class Settings(BaseSettings):
    """What a service or a worker is started with."""

    model_config = SettingsConfigDict(env_prefix="GAITWATCH_", env_ignore_empty=True, hide_input_in_errors=True)

    host: str = "127.0.0.1"
    port: int = Field(DEFAULT_PORT, ge=0, le=65535)
    tls_cert: FilePath | None = None
    tls_key: FilePath | None = None
    admin_key: SecretStr | None = None
    log_format: Literal["json", "text"] | None = None

    data_dir: Path = Path("gaitwatch-data")
    media_dir: Path | None = None
    encryption_key: SecretStr | None = None
    encryption_key_file: Path | None = None
    event_days: float = Field(30, gt=0)
    audit_days: float = Field(365, gt=0)

    projection: Literal["elda", "kfda"] = "elda"
    verify_only: bool = False
    upload_workers: int = Field(min(cpu_count(), 4), ge=1)
    max_upload_mb: int = Field(4096, ge=1)
    max_uploads: int = Field(64, ge=1)
    max_analysis_s: float = Field(1800, gt=0)

    mqtt_url: Annotated[SecretStr, _url_of("mqtt", "mqtts")] | None = None
    mqtt_prefix: str = Field("gaitwatch", pattern=r"^[^+#\x00]+$")
    mqtt_discovery_prefix: str = Field("homeassistant", pattern=r"^[^+#\x00]+$")

    database_url: Annotated[SecretStr, _url_of("postgresql", "postgres")] | None = None
    nats_url: Annotated[SecretStr, _url_of("nats", "tls")] | None = None
    cluster_key: SecretStr | None = None
    capacity: int = Field(CAMERAS_PER_CORE * cpu_count(), ge=1)
    labels: str = DEFAULT_LABEL  # separated by commas

    @field_validator("port", mode="before")
    @classmethod
    def _ignore_service_link(cls, port: object) -> object:
        """Kubernetes sets GAITWATCH_PORT=tcp://… in every pod, if a service is named gaitwatch."""
        return DEFAULT_PORT if str(port).startswith("tcp://") else port

    @field_validator("admin_key")
    @classmethod
    def _refuse_short_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key and len(key) < MIN_ADMIN_KEY_LENGTH:
            remedy = "make one with `openssl rand -hex 32`, and give it to the clients too"
            raise ValueError(f"GAITWATCH_ADMIN_KEY needs at least {MIN_ADMIN_KEY_LENGTH} characters: {remedy}")
        return key

    @model_validator(mode="after")
    def _check_pairs(self) -> Self:
        if self.tls_key and not self.tls_cert:
            raise ValueError("GAITWATCH_TLS_KEY needs GAITWATCH_TLS_CERT")
        if self.nats_url and not self.cluster_key:
            raise ValueError("GAITWATCH_NATS_URL needs GAITWATCH_CLUSTER_KEY: make one with `openssl rand -hex 32`")
        return self

    @property
    def media_folder(self) -> Path:
        """The only place from which files may be replayed as cameras."""
        return (self.media_dir or self.data_dir / "media").resolve()
