"""Settings. Each is also a `SUREFOOT_*` variable; command-line options win."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from surefoot.core.errors import SurefootError
from surefoot.core.urls import get_origin, validate_url

OWN_BROWSER_NAMES = ("chrome", "edge", "chromium")
"""The values of `browser` that attach to the user's own running browser."""


def find_default_home() -> Path:
    """On Windows the home is outside AppData, which a packaged client redirects for its child processes."""
    if sys.platform != "win32":
        return platformdirs.user_data_path("surefoot", appauthor=False)
    return Path.home() / ".surefoot"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SUREFOOT_", env_ignore_empty=True, validate_by_name=True)

    home: Path = Field(default_factory=find_default_home)
    headless: bool = False
    viewport: Annotated[tuple[int, int], NoDecode] = (1280, 720)
    browser_path: Path | None = None
    browser: str | None = None
    allow_sites: Annotated[list[str], NoDecode] = []
    files: Annotated[list[Path], NoDecode] = []
    downloads: Path | None = None
    token: SecretStr | None = None
    state_key: SecretStr | None = None
    call_timeout: float = Field(default=38, gt=0, le=38, validation_alias="SUREFOOT_PATIENCE")
    """The seconds that one tool call waits for a run, or for the response to an approval form."""
    omit_links: bool = False
    notify: Annotated[list[str], NoDecode] = Field(default=[], repr=False)
    retention_days: int = Field(default=90, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "warning"

    @field_validator("viewport", mode="before")
    @classmethod
    def _parse_viewport(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        size = re.fullmatch(r"\s*([1-9]\d{2,3})\s*[xX×,]\s*([1-9]\d{2,3})\s*", value)
        if not size:
            raise ValueError("write it as WIDTHxHEIGHT, such as 1280x720")
        return size.groups()

    @field_validator("allow_sites", "files", mode="before")
    @classmethod
    def _split_list(cls, value: Any) -> Any:
        return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value

    @field_validator("notify", mode="before")
    @classmethod
    def _split_urls(cls, value: Any) -> Any:
        return value.split() if isinstance(value, str) else value

    @field_validator("browser")
    @classmethod
    def _validate_browser(cls, browser: str | None) -> str | None:
        if browser and "://" not in browser and (browser := browser.strip().lower()) not in OWN_BROWSER_NAMES:
            raise ValueError(f"use {', '.join(OWN_BROWSER_NAMES)}, or the http:// or ws:// URL of a running browser")
        return browser

    @field_validator("allow_sites")
    @classmethod
    def _normalize_origins(cls, sites: list[str]) -> list[str]:
        return [get_origin(validate_url(site)) for site in sites]

    @field_validator("files")
    @classmethod
    def _resolve_directories(cls, directories: list[Path]) -> list[Path]:
        for directory in directories:
            if not directory.expanduser().is_dir():
                raise ValueError(f"{directory} is not a directory")
        return [directory.expanduser().resolve() for directory in directories]

    @property
    def uses_own_browser(self) -> bool:
        return self.browser in OWN_BROWSER_NAMES

    def ensure_directory(self, name: str = "") -> Path:
        """Return the home directory or its subdirectory `name`. It is created, owner-only, on first use."""
        home = self.home.expanduser().resolve()
        for path in (home, home / name):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return home / name


def load_settings(**options: Any) -> Settings:
    """Return the settings from the environment, overridden by the `options` that are set."""
    try:
        return Settings(**{name: value for name, value in options.items() if value not in (None, False, [])})
    except ValidationError as error:
        first_error = error.errors()[0]
        cause = first_error["msg"].removeprefix("Value error, ")
        raise SurefootError(f"The setting {first_error['loc'][0]} is invalid: {cause}.") from None
