"""Every setting. Each is read from a variable: `model` from MAGI_MODEL, and so on."""

import os
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, Field, FilePath, SecretStr
from pydantic_core import from_json
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from magi_shared.contract.base import AnyCase
from magi_shared.contract.keys import TypedScope
from magi_shared.contract.model_options import NO_OPTIONS, ModelOptions
from magi_shared.contract.model_spec import DEFAULT_HOSTED, ModelName
from magi_shared.contract.oversight import Group
from magi_shared.contract.sessions import LONGEST_HOURS

T = TypeVar("T")


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _json(value: object) -> object:
    try:
        return from_json(value) if isinstance(value, str) else value
    except ValueError as fault:
        raise ValueError(f"must be a JSON object ({fault})") from None


def _folder_or_bucket(url: str) -> str:
    scheme, has_scheme, rest = url.strip().partition("://")
    if has_scheme and scheme.lower() == "s3" and rest.partition("/")[0] and "@" not in rest:
        return f"s3://{rest}"
    folder = Path(rest if scheme.lower() == "file" else url.strip()).expanduser()
    # A relative one would be another folder for each command.
    if not folder.is_absolute():
        raise ValueError("must be a folder's full path, or s3://BUCKET/PREFIX")
    return str(folder)


Listed = Annotated[tuple[T, ...], NoDecode, BeforeValidator(_split)]
"""Written with commas or spaces between the items."""


class Settings(BaseSettings):
    # No env_file: a gate runs inside the checkout that it judges.
    model_config = SettingsConfigDict(env_prefix="MAGI_", env_ignore_empty=True, frozen=True)

    # Clients
    url: str | None = None
    api_key: SecretStr | None = None

    # The bus
    nats_url: Listed[SecretStr] = ()
    nats_user: str | None = None
    nats_password: SecretStr | None = None
    nats_creds: FilePath | None = None
    nats_ca: FilePath | None = None
    nats_cert: FilePath | None = None
    nats_key: FilePath | None = None
    nats_replicas: int = Field(1, ge=1, le=5)
    nats_port: int = Field(4222, ge=0, le=65535)
    fsync: bool = False
    data_dir: Path = Field(default_factory=lambda: user_data_path("magi"))

    # Workers
    concurrency: int = Field(128, ge=1)
    task_concurrency: int = Field(32, ge=1)
    ack_wait_s: float = Field(10, ge=1)
    drain_s: float = Field(20, ge=0)
    probe_port: int = Field(0, ge=0, le=65535)

    # Models and agents
    model: ModelName | None = None
    models: Listed[ModelName] = ()
    model_options: Annotated[dict[ModelName, ModelOptions], NoDecode, BeforeValidator(_json)] = {}
    routing_model: ModelName | None = None
    routing_confidence: float = Field(0.8, ge=0)
    agents: Path | None = None
    councils: Path | None = None
    model_tries: int = Field(5, ge=1)
    backoff_s: float = Field(1, gt=0)
    silence_s: float = Field(45, gt=0)
    history_messages: int = Field(20, ge=0)
    history_chars: int = Field(4000, ge=100)

    # The gateway
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    public_url: str = ""
    allowed_hosts: Listed[str] = ()
    allowed_origins: Listed[str] = ()
    allow_anonymous: bool = False
    bootstrap_key: SecretStr | None = Field(None, min_length=24)
    voice_recogniser: str = "openai/whisper-base"
    voice_speaker: str = "en_US-ljspeech-medium"

    # Signing in
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_extra_scopes: Listed[str] = ()
    oidc_groups_claim: str = "groups"
    group_scopes: Annotated[dict[Group, Listed[TypedScope]], NoDecode, BeforeValidator(_json)] = {}
    session_hours: float = Field(12, gt=0, le=LONGEST_HOURS)

    # Limits
    rate_per_minute: int = Field(600, ge=1)
    daily_usd: float | None = Field(None, gt=0)
    max_streams: int = Field(2000, ge=1)
    max_queue: int = Field(10_000, ge=1)
    max_store_bytes: int = Field(8 << 30, ge=1)
    max_job_file_bytes: int = Field(256 << 20, ge=1)
    max_backlog_bytes: int = Field(8 << 20, ge=1 << 20)

    # The record
    database_url: SecretStr | None = None
    audit_rate: float = Field(0, ge=0, le=1)
    retention_days: float | None = Field(None, gt=0)
    webhook_urls: Listed[SecretStr] = ()
    webhook_secret: SecretStr | None = None
    webhook_events: Listed[Annotated[Literal["waiting", "case_closed"], AnyCase]] = ("case_closed",)

    # The archive
    archive_url: Annotated[str, AfterValidator(_folder_or_bucket)] | None = None
    archive_after_days: float = Field(7, gt=0, le=36_500)
    archive_s3_endpoint: str | None = Field(None, pattern=r"^https?://\S+$")
    archive_s3_region: str | None = None
    archive_s3_key_id: str | None = None
    archive_s3_secret: SecretStr | None = None

    # Notifications
    slack_token: SecretStr | None = None
    slack_signing_secret: SecretStr | None = None
    slack_users: Listed[str] = ()
    slack_api_url: str = "https://slack.com/api/"
    mail_url: SecretStr | None = None
    notify_channels: Listed[SecretStr] = ()

    # Logs
    log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] = "info"
    log_questions: bool = False

    # Precedents
    embedding_model: str = Field("local", pattern=r"^(local|(local|openai|ollama):\S.*)$")

    _embedded_store: Path | None = None

    def chosen_model(self) -> str | None:
        """The model that was named, or Claude if there is a key for it."""
        keys = (os.environ.get(name, "") for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"))
        return self.model or (DEFAULT_HOSTED if any(key.strip() for key in keys) else None)

    def options_for(self, model: str) -> ModelOptions:
        return self.model_options.get(model, NO_OPTIONS)

    def on_embedded(self, url: SecretStr, store: Path | None = None) -> "Settings":
        """For an embedded server, to which another server's credentials do not apply."""
        unset = dict.fromkeys(("nats_user", "nats_creds", "nats_ca", "nats_cert"))
        embedded = self.model_copy(update=unset | {"nats_url": (url,), "nats_replicas": 1})
        embedded._embedded_store = store
        return embedded

    @property
    def embedded_store(self) -> Path | None:
        """The folder that NATS writes to, if it is MAGI that runs the server."""
        return self._embedded_store
