"""Starts the server from a bundle. The arguments are the upload directories, and the other settings are variables."""

import os
import sys
from pathlib import Path

from surefoot.cli import main

OWN_CHROME_VARIABLE = "SUREFOOT_BUNDLE_OWN_CHROME"
_PLACEHOLDER = "${user_config."
"""A client passes the placeholder itself for a setting that has no value."""


def start_server() -> None:
    for name in [name for name, value in os.environ.items() if value.startswith(_PLACEHOLDER)]:
        del os.environ[name]
    if os.environ.get(OWN_CHROME_VARIABLE, "").lower() == "true":
        os.environ["SUREFOOT_BROWSER"] = "chrome"
    # A directory on a drive that is not connected must not keep the server from starting.
    directories = [argument for argument in sys.argv[1:] if argument and Path(argument).is_dir()]
    sys.argv[1:] = ["serve", *(f"--files={directory}" for directory in directories)]
    main()
