"""Real web apps on loopback, each with a way to read what its server stored.

`python -m evals.apps` installs them all ahead of time; otherwise each installs on first use.
"""

from typing import Literal

Release = Literal["oldest", "newest"]
