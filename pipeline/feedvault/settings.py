"""Settings: flags, then FEEDVAULT_* variables, then the settings file."""

import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from feedvault import urls
from feedvault.errors import UsageError

SETTINGS_FILE = "feedvault.toml"
MEGABYTE = 1024 * 1024

Pairs = tuple[tuple[str, str], ...]
RenderMode = Literal["auto", "always", "never"]

_TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)  # what HTTP allows as a name
_PLACES = ("archive", "cache_dir", "credentials_file", "publish_to")


def _user_folder(variable: str, usual: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / usual) / "feedvault"


class SiteSettings(BaseModel):
    """What holds for one host and those below it. `Settings.site` fills in what is not given."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    host_delay: float = Field(default=1, ge=0)
    save_assets: bool = True
    save_enclosures: bool = False
    robots_for_feeds: bool = True
    render: RenderMode = "auto"
    headers: Pairs = Field(default=(), repr=False)
    cookies: Pairs = Field(default=(), repr=False)

    @field_validator("headers", "cookies", mode="before")
    @classmethod
    def _paired(cls, value: object) -> object:
        if not isinstance(value, dict):
            raise ValueError('should be a table, such as { Name = "value" }')
        if wrong := [name for name in value if not _TOKEN.fullmatch(name)]:
            raise ValueError(f"{wrong[0]!r} cannot be a name in HTTP")
        return tuple(value.items())

    def under(self, narrower: Self) -> Self:
        """These settings, but for what a site below this one says otherwise."""
        given = {name: getattr(narrower, name) for name in narrower.model_fields_set}
        given |= {"headers": self.headers + narrower.headers}
        return self.model_copy(update=given | {"cookies": self.cookies + narrower.cookies})


class Settings(BaseSettings):
    """Every setting. docs/settings.md explains each one."""

    model_config = SettingsConfigDict(
        env_prefix="FEEDVAULT_",
        env_ignore_empty=True,
        enable_decoding=False,
        allow_inf_nan=False,
        frozen=True,
    )

    config: Path | None = None
    """The settings file that was read, if any was."""
    archive: str = "./archive"
    workers: int = Field(default_factory=lambda: os.cpu_count() or 1, ge=1)
    cache_dir: Path = Field(default_factory=lambda: _user_folder("XDG_CACHE_HOME", ".cache"))
    cache_megabytes: int = Field(default=2048, ge=1)

    credentials_file: Path = Field(
        default_factory=lambda: _user_folder("XDG_CONFIG_HOME", ".config") / "credentials.json"
    )
    contact: str = ""
    host_delay: float = Field(default=1, ge=0)
    wayback_delay: float = Field(default=2.5, ge=0)
    wayback_url: str = "https://web.archive.org"
    commoncrawl_delay: float = Field(default=2, ge=0)
    commoncrawl_index_url: str = "https://index.commoncrawl.org"
    commoncrawl_data_url: str = "https://data.commoncrawl.org"
    allow_private: bool = False
    connections: int = Field(default=200, ge=1)
    request_timeout: float = Field(default=30, gt=0)
    max_redirects: int = Field(default=10, ge=0)
    max_response_megabytes: float = Field(default=20, gt=0)
    crawl_minutes: float = Field(default=40, gt=0)
    save_assets: bool = True
    save_enclosures: bool = False
    max_enclosure_megabytes: float = Field(default=500, gt=0)
    robots_for_feeds: bool = True
    render: RenderMode = "auto"
    chromium: str = ""
    # It may hold secrets, so it is left out of dumps: other processes read it from `config`.
    sites: tuple[tuple[str, SiteSettings], ...] = Field(default=(), exclude=True)

    extract_timeout: float = Field(default=30, gt=0)
    enrichments: tuple[str, ...] = ()
    embedding_model: str = ""
    feed_search_urls: tuple[str, ...] = ()
    topic_feed_cap: int = Field(default=25, ge=0)

    schedule: str = "@hourly"
    s3_connection: str = ""
    publish_to: str | None = None

    @field_validator("feed_search_urls", "enrichments", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        """A variable holds a list as JSON, or as its members with spaces between them."""
        if isinstance(value, str):
            return json.loads(value) if value.startswith("[") else value.split()
        return value

    @field_validator("sites", mode="before")
    @classmethod
    def _by_host(cls, value: object) -> object:
        """The widest come first, so that narrower ones have the last word."""
        tables = json.loads(value) if isinstance(value, str) else value or {}
        if not isinstance(tables, dict):
            raise ValueError('should be tables, such as [sites."example.org"]')
        sites = [(_site_name(name), _site_settings(name, table)) for name, table in tables.items()]
        return sorted(sites, key=lambda site: len(site[0]))

    def every_site(self) -> list[SiteSettings]:
        """The general settings, and those of each site that has its own."""
        return [self.site(f"http://{name}") for name in ("", *dict(self.sites))]

    def site(self, url: str) -> SiteSettings:
        """The settings for an address: those of the `sites` that cover it, or the general ones."""
        found = SiteSettings(
            host_delay=self.host_delay,
            save_assets=self.save_assets,
            save_enclosures=self.save_enclosures,
            robots_for_feeds=self.robots_for_feeds,
            render=self.render,
        )
        if not self.sites:
            return found
        spellings = (f".{urls.host(url)}", f".{urls.host(url)}:{urls.port(url)}")
        for name, narrower in self.sites:
            if any(spelling.endswith(f".{name}") for spelling in spellings):
                found = found.under(narrower)
        return found

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        named = init_settings().get("config") or env_settings().get("config")
        return init_settings, env_settings, InitSettingsSource(settings_cls, settings_in(named))


def _site_name(typed: str) -> str:
    """A host, with its port if it has one, however it was typed."""
    place = typed.strip().rpartition("://")[2].lstrip("*.").rstrip("/")
    if not urls.host(place) or not urls.absolute(f"//{place}", "http://a") or "/" in place:
        raise ValueError(f"{urls.redact(typed)!r} is not a host, such as example.org")
    port = re.search(r":\d+$", place)
    return urls.host(place) + (port[0] if port else "")


def _site_settings(name: str, table: object) -> SiteSettings:
    try:
        return SiteSettings.model_validate(table)
    except ValidationError as error:
        setting, cause = _first_problem(error)
        if isinstance(table, dict) and "." not in name and isinstance(table.get(setting), dict):
            cause += '; a host needs quotes, as in [sites."example.org"]'
        raise ValueError(f'[sites."{name}"] {setting}: {cause}') from None


def settings_in(named: str | Path | None) -> dict[str, Any]:
    """What a settings file says. One that is named must exist, and paths start from its folder."""
    path = Path(named or SETTINGS_FILE).expanduser()
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        if named:
            raise UsageError(f"There is no settings file {path} (FEEDVAULT_CONFIG)") from None
        return {}
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} cannot be read as TOML: {error}") from None
    if "config" in values:
        raise UsageError(f"{path} cannot name another settings file: use FEEDVAULT_CONFIG")
    for name in _PLACES if named else ():
        if isinstance(place := values.get(name), str) and "://" not in place:
            values[name] = str(path.absolute().parent / Path(place).expanduser())
    return values | {"config": path}


def _first_problem(error: ValidationError) -> tuple[str, str]:
    problem = error.errors()[0]
    cause = "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
    return str(next(iter(problem["loc"]), "")), cause.removeprefix("Value error, ")


def load_settings(**flags: Any) -> Settings:
    """The settings in force. A flag that is None was not given."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        name, cause = _first_problem(error)
        file = flags.get("config") or os.environ.get("FEEDVAULT_CONFIG") or SETTINGS_FILE
        raise UsageError(f"Setting {name} (FEEDVAULT_{name.upper()} or {file}): {cause}") from None
