"""An agent's extraction as a background run, since a long list outlasts the tool call that starts it."""

import secrets

from surefoot.core.errors import SurefootError
from surefoot.routines.events import Pause, Progress, Result
from surefoot.routines.extraction.extractor import ExtractionResult, extract_list
from surefoot.routines.extraction.reader import ListReader


class LiveExtraction:
    """Implements `background_run.Runnable`. It never pauses."""

    def __init__(self, reader: ListReader, name: str) -> None:
        self.id = f"x{secrets.token_hex(5)}"
        self.result = Result(run=self.id, routine="extract", total_count=1, state="aborted")
        self.extraction_result: ExtractionResult | None = None
        self._reader = reader
        self._name = name

    @property
    def progress(self) -> Progress:
        return self._reader.progress

    def build_screenshot_comparison(self, pause: Pause) -> None:
        return None

    async def run(self) -> Result:
        try:
            self.extraction_result = await extract_list(self._reader, self._name)
            self.result.state = "done"
        except SurefootError as error:
            self.result.state, self.result.error = "failed", str(error)
        return self.result
