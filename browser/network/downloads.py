"""Saves downloads in one directory, under safe names, without overwriting a file."""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from playwright.async_api import Download as PlaywrightDownload
from playwright.async_api import Error as PlaywrightError

_SNIFF_BYTES = 65_536


@dataclass
class Download:
    path: Path
    is_done: bool = False
    has_failed: bool = False
    kind: str = ""
    """See `detect_file_kind`. Set once the file is complete."""


def reserve_path(directory: Path, suggested_name: str) -> Path:
    """Create an empty file in `directory` under an unused name, and return its path."""
    name = Path(
        re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*\u202a-\u202e\u2066-\u2069]', "_", suggested_name).strip(". ") or "download"
    )
    stem, suffix = name.stem.encode(errors="replace")[:150].decode(errors="ignore"), name.suffix[:20]
    if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem, re.I):
        stem += "_"
    directory.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(1):
        path = directory / (f"{stem}{suffix}" if number == 1 else f"{stem} ({number}){suffix}")
        try:
            path.touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            continue
        break
    return path


def detect_file_kind(path: Path) -> str:
    """Return the format of the file at `path`, judged by its first bytes and never by its name."""
    with path.open("rb") as file:
        head = file.read(_SNIFF_BYTES)
    text = head.removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    if not text:
        return "empty"
    if head.startswith(b"%PDF"):
        return "PDF"
    if re.match(
        rb"(<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(!doctype html|html|head|body|meta|title|h1|form|div|p)\b", text, re.S
    ):
        return "sign-in page" if re.search(rb"<input[^>]*type=.?password", text) else "HTML"
    if re.search(rb"[\x00-\x08]", head) or not head[:4].isascii() and b"\n" not in head[:1000]:
        return "binary"
    return "JSON" if text.startswith((b'{"', b"{\n", b"{ ", b"[{", b"[\n", b"[]")) else "text"


async def save_download(source: PlaywrightDownload, download: Download) -> None:
    try:
        await source.save_as(download.path)
        await source.delete()
        download.kind = detect_file_kind(download.path)
    except PlaywrightError:
        download.has_failed = True
        download.path.unlink(missing_ok=True)
    download.is_done = True
