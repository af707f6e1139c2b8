"""Time-based one-time codes (RFC 6238). Each is issued once, across all processes on one home."""

import asyncio
import hashlib
import re
import time
import warnings
from pathlib import Path

lazy import pyotp
lazy from filelock import FileLock

from surefoot.core.errors import SurefootError
from surefoot.core.storage.atomic_write import write_atomically

MIN_REMAINING_SECONDS = 3
"""A code that expires sooner could do so before the site receives it."""
_MIN_SEED_BYTES = 10


def parse_seed(name: str, seed: str) -> pyotp.TOTP:
    """Return the generator for `seed`, which is Base32 text or an otpauth:// URI."""
    try:
        is_uri = seed.strip().startswith("otpauth://")
        with warnings.catch_warnings(action="ignore"):  # PyOTP warns of a short seed, which is the site's choice
            generator = pyotp.parse_uri(seed.strip()) if is_uri else pyotp.TOTP(re.sub(r"[\s-]", "", seed))
        if isinstance(generator, pyotp.TOTP) and len(generator.byte_secret()) >= _MIN_SEED_BYTES:
            return generator
    except ValueError:
        pass  # its message could contain the seed
    raise SurefootError(
        f"The secret {name} is not a TOTP seed. Store the Base32 key that the site shows beside its QR code, "
        "or that code's otpauth://totp/ URI."
    )


async def issue_code(generator: pyotp.TOTP, directory: Path) -> str:
    """Return a code that has not been issued, after waiting for its period if the current one has."""
    path = directory / hashlib.sha256(generator.byte_secret()).hexdigest()[:24]
    while True:
        with FileLock(directory / ".lock"):
            counter, elapsed_seconds = divmod(time.time(), generator.interval)
            remaining_seconds = generator.interval - elapsed_seconds
            is_issued = path.exists() and path.read_text() == str(int(counter))
            if not is_issued and remaining_seconds >= min(MIN_REMAINING_SECONDS, generator.interval / 2):
                write_atomically(path, str(int(counter)).encode())
                return generator.generate_otp(int(counter))
        await asyncio.sleep(remaining_seconds)
