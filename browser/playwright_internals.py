"""Every use of Playwright's private API and of its driver bundle. Because of these, its minor release is pinned.

tests/browser/test_playwright_internals.py has a contract test for each.
"""

import ast
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from playwright.async_api import CDPSession

_UNTRACED_CALL = {"internal": True, "timeout": 0}
_ARIA_MODULES = ("isomorphic/stringUtils", "isomorphic/cssTokenizer", "injected/src/domUtils", "injected/src/roleUtils")
ARIA_FUNCTIONS = (
    "getAriaRole", "getElementAccessibleNameText", "getElementAccessibleDescription", "isElementHiddenForAria",
    "getElementAccessibleErrorMessage", "isElementInert", "getAriaChecked", "getAriaSelected", "getAriaPressed",
    "getAriaExpanded", "getAriaDisabled", "getReadonly", "beginAriaCaches", "endAriaCaches",
)  # fmt: skip


class Session:
    """A CDP session that uses Playwright's connection directly.

    Playwright's Python client walks the stack for each call, inspects the listener for each event and copies every
    message, which costs more than the rest of a round trip.
    """

    def __init__(self, session: CDPSession) -> None:
        self._channel_owner: Any = session._impl_obj

    async def send(self, method: str, parameters: dict[str, Any] | None = None) -> Any:
        owner, message = self._channel_owner, {"method": method, "params": parameters or {}}
        return (await owner._connection.send_message_to_server(owner, "send", message, _UNTRACED_CALL))["result"]

    def on(self, event: str, listener: Callable[[Any], None]) -> None:
        self._channel_owner.on(event, listener)


class _DriverExtracts(NamedTuple):
    aria_source: str
    disabled_features: list[str]


def read_aria_source() -> str:
    """Return the JavaScript function `loadAria`, which returns Playwright's `ARIA_FUNCTIONS`."""
    return _read_driver_bundle().aria_source


def list_disabled_features() -> list[str]:
    """Return the Chromium features that Playwright disables. Another `--disable-features` flag must repeat them."""
    return _read_driver_bundle().disabled_features


@cache
def _read_driver_bundle() -> _DriverExtracts:
    bundle = (files("playwright") / "driver/package/lib/coreBundle.js").read_bytes()
    feature_list = bundle.partition(b" disabledFeatures = [")[2][:10_000].partition(b"\n    ]")[0]
    return _DriverExtracts(_extract_aria_source(bundle), re.findall(r'^ *"(\w+)"', feature_list.decode(), re.M))


def _extract_aria_source(bundle: bytes) -> str:
    """The driver holds its injected script as a string literal on one line, and no API exposes its role code."""
    offset = bundle.index(b"function getElementAccessibleNameText")
    line = bundle[bundle.rindex(b"\n", 0, offset) : bundle.index(b"\n", offset)].decode()
    injected_script = ast.literal_eval(line.partition("=")[2].strip().removesuffix(";"))
    modules = re.split(r"^// packages/", injected_script, flags=re.M)
    source = "".join(f"// {module}" for module in modules if module.startswith(_ARIA_MODULES))
    source = re.sub(r"(?m)^ +", "", source)  # every document parses it again
    return f"function loadAria() {{ {source}; return {{ {', '.join(ARIA_FUNCTIONS)} }}; }}\n"
