"""Loading and validation of settings."""

import pytest

from surefoot.core import settings
from surefoot.core.errors import SurefootError
from surefoot.core.storage.atomic_write import write_atomically


def test_settings_options_override_environment_variables(monkeypatch):
    monkeypatch.setenv("SUREFOOT_VIEWPORT", "800x600")
    monkeypatch.setenv("SUREFOOT_HEADLESS", "1")
    monkeypatch.setenv("SUREFOOT_ALLOW_SITES", "a.example/x, localhost:8000")
    loaded_settings = settings.load_settings(viewport="1024 X 768", headless=False, allow_sites=None)
    assert (loaded_settings.viewport, loaded_settings.headless) == ((1024, 768), True)
    assert loaded_settings.allow_sites == ["https://a.example", "http://localhost:8000"]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"viewport": "wide"}, "viewport is invalid: write it as WIDTHxHEIGHT"),
        ({"files": ["no-such-folder"]}, "no-such-folder is not a directory"),
        ({"allow_sites": ["ftp://a.example"]}, "not an http or https URL"),
        ({"retention_days": -1}, "retention_days is invalid"),
    ],
)
def test_settings_error_names_invalid_option(option, message):
    with pytest.raises(SurefootError, match=message):
        settings.load_settings(**option)


def test_settings_create_home_and_files_as_owner_only(home):
    directory = settings.load_settings(home=home).ensure_directory("routines")
    write_atomically(directory / "a", b"1")
    assert [path.stat().st_mode & 0o777 for path in (home, directory, directory / "a")] == [0o700, 0o700, 0o600]
