"""`surefoot secret`. A value is never an argument, so it reaches no shell history or process list."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from surefoot.core.errors import SurefootError
lazy from surefoot.core import settings, templates, urls
lazy from surefoot.core.storage import one_time_codes, sign_in_log
lazy from surefoot.core.storage.journal import Journal
lazy from surefoot.core.storage.vault import SECRET_VARIABLE_PREFIX, Vault, normalize_secret_name

_MAX_SECRET_LENGTH = 10_000

app = typer.Typer()
commands = typer.Typer(help="Keep passwords in the system keyring, each for one site.", no_args_is_help=True)
app.add_typer(commands, name="secret")


@commands.command("set", context_settings={"allow_extra_args": True})
def set_secret(
    context: typer.Context,
    name: str,
    site: Annotated[str, typer.Option(metavar="ORIGIN", help="The only site that may receive it.")],
    totp: Annotated[bool, typer.Option("--totp", help="It is the seed of one-time codes.")] = False,
) -> None:
    """Store a secret. Its value comes from a hidden prompt, or from standard input."""
    if context.args:
        raise SurefootError("The secret's value cannot be an argument. Omit it, and type it at the prompt.")
    name, site = normalize_secret_name(name), urls.get_origin(urls.validate_url(site))
    vault = _open_vault()
    existing_secrets = vault.list_secret_sites()
    value = _read_secret_value(name)
    if totp:
        one_time_codes.parse_seed(name, value)
    vault.store_secret(name, site, value)
    _clear_failures(name)
    placeholder = templates.format_placeholder(f"{'totp' if totp else 'secret'}:{name}")
    verb = "Replaced" if name in existing_secrets else "Stored"
    print(f"{verb} {name} for {site}. Use it as {placeholder}.")
    if vault.is_from_environment(name):
        print(f"{SECRET_VARIABLE_PREFIX}{name} is set, and wins over it.")


@commands.command("list")
def list_secrets() -> None:
    """Show each secret's name and site, never its value."""
    vault = _open_vault()
    sites = vault.list_secret_sites()
    for name, site in sorted(sites.items()):
        print(
            f"{name:{max(map(len, sites))}}  {site}  ({'variable' if vault.is_from_environment(name) else 'keyring'})"
        )
    if not sites:
        print("No secrets. Add one with `surefoot secret set NAME --site ORIGIN`.")


@commands.command("remove")
def remove_secret(name: str) -> None:
    """Delete a secret from the keyring."""
    _open_vault().remove_secret(name)
    print(f"Removed {normalize_secret_name(name)}.")


@commands.command("retry")
def retry_secret(name: str) -> None:
    """Let runs try a secret again that a site has refused."""
    name = normalize_secret_name(name)
    print(f"{name} will be tried once more." if _clear_failures(name) else f"No site has refused {name}.")


def _clear_failures(name: str) -> bool:
    with closing(Journal(settings.load_settings().ensure_directory())) as journal:
        return journal.path.exists() and sign_in_log.clear_secret(journal, name)


def _open_vault() -> Vault:
    return Vault(settings.load_settings())


def _read_secret_value(name: str) -> str:
    if sys.stdin.isatty():
        value = str(typer.prompt(f"Value of {name}", hide_input=True, confirmation_prompt=True))
    else:
        value = sys.stdin.read(_MAX_SECRET_LENGTH + 3).removesuffix("\n").removesuffix("\r")
    if not 0 < len(value) <= _MAX_SECRET_LENGTH or "\n" in value:
        raise SurefootError(
            f"Nothing was stored. The value of {name} must be one line of 1 to {_MAX_SECRET_LENGTH:,} characters."
        )
    return value
