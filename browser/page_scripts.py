"""The two scripts that are injected into every document, from their bundles in page/dist/."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from surefoot.browser import playwright_internals
from surefoot.core.lexicon.page_patterns import PAGE_PATTERNS


def build_hooks_script(channel: str, *, is_own_browser: bool = False) -> str:
    """Return the script for the page's own world. `channel` is the secret prefix of its events."""
    return _wrap_in_closure({"CHANNEL": channel, "IS_OWN_BROWSER": is_own_browser}, _read_bundle("hooks"))


def build_probe_script(channel: str, *, has_window: bool = False) -> str:
    """Return the script for the isolated world. It may be injected twice into one document."""
    constants = {"CHANNEL": channel, "HAS_WINDOW": has_window, "LEXICON_SOURCES": PAGE_PATTERNS}
    source = playwright_internals.read_aria_source() + _read_bundle("probe")
    return f"if (typeof surefoot !== 'function') {_wrap_in_closure(constants, source)}"


def _wrap_in_closure(constants: Mapping[str, object], source: str) -> str:
    """page/src/globals.d.ts declares the `constants`."""
    declarations = "".join(f"const {name} = {json.dumps(value)};" for name, value in constants.items())
    return f'(() => {{ "use strict"; {declarations}\n{source}\n}})();'


@cache
def _read_bundle(name: str) -> str:
    return (files(__package__) / "page" / "dist" / f"{name}.js").read_text(encoding="utf-8")
