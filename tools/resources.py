"""Downloads, extracted lists and run reports, as MCP resources."""

import mimetypes
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from mcp.types import Annotations, ResourceLink

from surefoot.core.errors import SurefootError
from surefoot.core.text import quote
from surefoot.tools.definition import MAX_BINARY_BYTES
from surefoot.tools.session import Session
lazy from surefoot.formatting.report.loader import load_run_record
lazy from surefoot.formatting.report.page import render_report

REPORT_URI_PREFIX = "surefoot://reports/"
MAX_LINK_COUNT = 20
_MAX_LINKED_FILE_COUNT = 10_000


def link_files(session: Session, paths: Iterable[str | Path]) -> list[ResourceLink]:
    """Return a link to each of `paths` that exists. Only a file that has been linked can be read."""
    links = []
    for path in islice(filter(Path.is_file, map(Path, paths)), MAX_LINK_COUNT):
        session.linked_files[uri := path.absolute().as_uri()] = path
        links.append(ResourceLink(uri=uri, name=path.name, mime_type=_guess_type(path), size=path.stat().st_size))
    while len(session.linked_files) > _MAX_LINKED_FILE_COUNT:
        del session.linked_files[next(iter(session.linked_files))]
    return links


def link_report(run_id: str) -> ResourceLink:
    return ResourceLink(
        uri=REPORT_URI_PREFIX + run_id, name="Report", mime_type="text/html", annotations=Annotations(audience=["user"])
    )


def read_resource(session: Session, uri: str) -> tuple[str | bytes, str]:
    """Return the content and the MIME type of a resource."""
    if uri.startswith(REPORT_URI_PREFIX) and not session.offered_routines:
        return _read_report(session, uri.removeprefix(REPORT_URI_PREFIX)), "text/html"
    if not (path := session.linked_files.get(uri)) or not path.is_file():
        raise SurefootError(f"{quote(uri, 200)} is not a resource that a reply has linked, or its file is gone.")
    if (size := path.stat().st_size) > MAX_BINARY_BYTES:
        raise SurefootError(f"The file has {size:,} bytes, too many for one result. It is at {quote(str(path), 1000)}.")
    content, mime_type = path.read_bytes(), _guess_type(path)
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return content, mime_type
    # JSON escapes could take a text over the limit.
    is_compact = len(quote(text, size + 1).encode()) <= MAX_BINARY_BYTES * 4 // 3
    return session.vault.redact(text) if is_compact else content, mime_type


def _read_report(session: Session, run_id: str) -> str:
    store = session.routine_manager.store
    record = load_run_record(store, session.journal.get_stream(run_id))
    return session.vault.redact(render_report(record, max_bytes=MAX_BINARY_BYTES))


def _guess_type(path: Path) -> str:
    return mimetypes.guess_file_type(path)[0] or "application/octet-stream"
