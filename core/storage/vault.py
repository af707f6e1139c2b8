"""Storage of named secrets, each of which may be typed into one site only."""

import itertools
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pydantic import TypeAdapter, ValidationError
lazy import keyring.errors
lazy from filelock import FileLock

from surefoot.core import masking, templates
from surefoot.core.errors import SurefootError
from surefoot.core.settings import Settings
from surefoot.core.storage import one_time_codes
from surefoot.core.storage.atomic_write import write_atomically
from surefoot.core.storage.redaction import Redactor
from surefoot.core.urls import get_origin, validate_url

SECRET_VARIABLE_PREFIX = "SUREFOOT_SECRET_"
_KEYRING_SERVICE = "surefoot"


class MissingSecret(SurefootError):
    """The secret is not stored, or is stored for another site."""


@dataclass(frozen=True)
class Secret:
    site: str
    value: str = field(repr=False)


def normalize_secret_name(name: str) -> str:
    """Return `name` in upper case with underscores. Raise SurefootError if it is not a valid secret name."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", name):
        raise SurefootError("A secret's name must consist of letters, digits and underscores, as in BANK_PASSWORD.")
    return name.upper().replace("-", "_")


def format_storage_advice(name: str, site: str) -> str:
    return (
        f"ask_user secret={name}, with `surefoot secret set {name} --site {site}`, "
        f'or as {SECRET_VARIABLE_PREFIX}{name}="{site} VALUE"'
    )


class Vault(Redactor):
    """Secrets from the keyring, from environment variables, and from password fields.

    The keyring stores the values. The home stores only names and sites, because a keyring cannot list its entries.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._captured_secrets: dict[str, Secret] = {}
        self._environment_secrets = _read_environment_secrets()
        for secret in self._environment_secrets.values():
            self.register_secret(secret.value)

    def list_secret_sites(self) -> dict[str, str]:
        """Return the site of each secret, by name."""
        return self._read_index() | {name: secret.site for name, secret in self._environment_secrets.items()}

    def is_from_environment(self, name: str) -> bool:
        """Return whether the secret comes from an environment variable, which overrides the keyring."""
        return name in self._environment_secrets

    def set_process_secret(self, name: str, site: str, value: str) -> None:
        """Define a secret for this process only, as an environment variable does."""
        self._environment_secrets[normalize_secret_name(name)] = Secret(get_origin(site), value)
        self.register_secret(value)

    def store_secret(self, name: str, site: str, value: str) -> None:
        name, site = normalize_secret_name(name), get_origin(validate_url(site))
        _call_keyring("set_password", name, json.dumps({"site": site, "value": value}))
        self._update_index(name, site)
        self._captured_secrets.pop(name, None)
        self.register_secret(value)

    def remove_secret(self, name: str) -> None:
        name = normalize_secret_name(name)
        if name not in self._read_index():
            advice = (
                f"It comes from {SECRET_VARIABLE_PREFIX}{name}; unset that."
                if name in self._environment_secrets
                else "See `secret list`."
            )
            raise SurefootError(f"The keyring has no secret {name}. {advice}")
        if _call_keyring("get_password", name) is not None:
            _call_keyring("delete_password", name)
        self._update_index(name, None)

    async def issue_codes(self, template: str) -> dict[str, str]:
        """Return an unused one-time code for each `{{totp:NAME}}`. This may wait for the next period."""
        codes = {}
        for name in templates.list_secret_names(template, "totp:"):
            if secret := self.find_secret(name):
                generator = one_time_codes.parse_seed(name, secret.value)
                codes[name] = await one_time_codes.issue_code(generator, self._settings.ensure_directory("codes"))
                self.register_secret(codes[name])
        return codes

    def expand_secrets(self, template: str, url: str, codes: Mapping[str, str] = frozendict()) -> str:
        """Return the text to type for `template` into a frame at `url`. `codes` are from `issue_codes`."""
        secret_values = {name: self._get_value(name, get_origin(url)) for name in templates.list_secret_names(template)}
        values = {f"secret:{name}": value for name, value in secret_values.items()}
        values |= {f"totp:{name}": code for name, code in codes.items()}
        return masking.unmask_text(templates.render_text(templates.bind_values(template, values)))

    def capture_secret(self, value: str, url: str, kind: str, *, is_public: bool = False) -> str:
        """Name a `value` that was typed into a password or code field, and return its placeholder.

        `is_public` means that the page showed the value before it was typed (the password "admin" at /admin/). It is
        then not redacted, because the marks would reveal it.
        """
        secret = Secret(get_origin(url), value)
        if not is_public:
            self.register_secret(value)
        known_secrets = self._environment_secrets | self._captured_secrets
        name = next((name for name, value in known_secrets.items() if value == secret), None)
        if name is None:
            stem = re.sub(r"\W+", "_", f"{urlsplit(url).hostname}_{kind}", flags=re.A).strip("_").upper()
            names = (f"{stem}_{number}" if number > 1 else stem for number in itertools.count(1))
            name = next(name for name in names if name not in known_secrets)
            self._captured_secrets[name] = secret
        return templates.format_placeholder(f"secret:{name}")

    def find_secret(self, name: str) -> Secret | None:
        name = normalize_secret_name(name)
        secret = self._environment_secrets.get(name) or self._captured_secrets.get(name)
        if secret is None and name in self._read_index() and (stored := _call_keyring("get_password", name)):
            secret = Secret(**json.loads(stored))
            self.register_secret(secret.value)
        return secret

    def get_captured_secret(self, name: str) -> Secret | None:
        """Return what `capture_secret` stored under `name` in this process."""
        return self._captured_secrets.get(name)

    def discard_captured_secret(self, name: str) -> None:
        """Stop typing the captured secret `name`. Its value is still redacted."""
        self._captured_secrets.pop(name, None)

    def _get_value(self, name: str, site: str) -> str:
        if (secret := self.find_secret(name := normalize_secret_name(name))) is None:
            raise MissingSecret(f"The secret {name} is not stored. Store it with {format_storage_advice(name, site)}.")
        if secret.site != site:
            raise MissingSecret(f"The secret {name} is for {secret.site}, and this field is on {site}.")
        return secret.value

    def _read_index(self) -> dict[str, str]:
        path = self._settings.ensure_directory() / "secrets.json"
        try:
            return TypeAdapter(dict[str, str]).validate_json(path.read_bytes()) if path.exists() else {}
        except ValidationError:
            raise SurefootError(f"{path} is damaged. Delete it, then store each secret again.") from None

    def _update_index(self, name: str, site: str | None) -> None:
        home = self._settings.ensure_directory()
        with FileLock(home / "secrets.lock"):
            index = {key: value for key, value in (self._read_index() | {name: site}).items() if value}
            write_atomically(home / "secrets.json", json.dumps(index, indent=2).encode())


def _read_environment_secrets() -> dict[str, Secret]:
    """Parse variables such as `SUREFOOT_SECRET_BANK="https://bank.example hunter2"`: site, one space, value."""
    secrets = {}
    for variable, text in os.environ.items():
        if variable.startswith(SECRET_VARIABLE_PREFIX):
            site, _, value = text.partition(" ")
            if not re.fullmatch(r"https?://([\w.-]+|\[::1\])(:\d+)?(/.*)?", site) or not value:
                raise SurefootError(f'{variable} must name its site first: "https://example.com VALUE".')
            secrets[normalize_secret_name(variable.removeprefix(SECRET_VARIABLE_PREFIX))] = Secret(
                get_origin(site), value
            )
    return secrets


def _call_keyring(function_name: str, *arguments: str) -> str | None:
    try:
        result: str | None = getattr(keyring, function_name)(_KEYRING_SERVICE, *arguments)
    except keyring.errors.KeyringError as error:
        raise MissingSecret(
            f"The system keyring is not available ({type(error).__name__}). "
            f'Unlock it, or set {SECRET_VARIABLE_PREFIX}{arguments[0]}="https://example.com VALUE" instead.'
        ) from None
    return result
