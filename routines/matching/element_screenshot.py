"""Captures the screenshot of a step's element, with variable and private text masked."""

import re
from collections import deque
from collections.abc import Collection

from surefoot.actions.executor import ActionExecutor
from surefoot.actions.model import ActionResult
from surefoot.browser import input, queries, screenshots
from surefoot.browser.probe_types import ElementMatch
from surefoot.browser.screenshots import Crop
from surefoot.core import lexicon, pii, templates
from surefoot.core.errors import SurefootError
from surefoot.core.records import Box, Page, Target
from surefoot.routines.matching.image_diff import Screenshot, list_unmasked_words
from surefoot.routines.schema import text_patterns, url_patterns
from surefoot.routines.schema.text_patterns import is_common_value

_MAX_MASKED_TEXT_COUNT = 120
_SERIAL_NUMBER = re.compile(r"(?<![\w.,$€£¥])(?:#\w+|[A-Za-z-]*\d{3,}[\w-]*)(?![.,]?\d| ?[€%])")
_NUMBERED_KEY = re.compile(r"(?<=/)([A-Za-z]+)(\d+)(?=[/?#]|$)")
_WORD = re.compile(r"\w+")
_AMOUNT = re.compile(r"\d[\d.,]*\d")


def needs_screenshot(target: Target) -> bool:
    """Return whether `target` is a button or has no name. Any other element is identified by its name."""
    return target.role == "button" or not target.name


async def capture_element(
    executor: ActionExecutor,
    element: ElementMatch,
    page: Page,
    values: Collection[str],
    *,
    in_row: bool,
    among_others: bool = False,
    still: bool = True,
    earlier: Screenshot | None = None,
    recorded_text: str = "",
) -> Screenshot:
    """Capture `element`, masking `values`, dates and ids, and also amounts if it is in a row or a value is numeric.

    A screenshot that later ones are compared with needs `still`, which waits for CSS transitions. `earlier` is returned
    if the page cannot have changed since it was captured. `recorded_text` is the text of another load of the page, and
    a block with a word that it lacks is marked as varying.
    """
    counters = _find_character_counters(page.text, {len(value) for value in values})
    values = [line.strip()[:200] for value in values for line in value.split("\n")[:3]]
    texts = [
        *values,
        *(
            occurrence
            for value in values
            if not is_common_value(value)
            for occurrence in re.findall(re.escape(value), page.text, re.I)
        ),
        *counters,
        *text_patterns.DATE.findall(page.text),
        *text_patterns.COUNT.findall(page.text),
        *_SERIAL_NUMBER.findall(page.text),
        *lexicon.TOTAL_COUNT.findall(page.text),
        *lexicon.ITEM_COUNT.findall(element.target.name),
    ]
    texts += [*url_patterns.find_url_ids(page.url), *(element.target.row if in_row else [])]
    for stem, number in _NUMBERED_KEY.findall(page.url):
        texts += re.findall(rf"\b{stem} ?{number}\b", page.text, re.I)
    if files := [name for value in values for name in text_patterns.FILE_NAME.findall(value)]:
        texts += [*files, *text_patterns.FILE_SIZE.findall(page.text)]
    if in_row or any(re.fullmatch(r"[\d.,]+", value) for value in values):
        texts += _AMOUNT.findall(page.text)
    texts += lexicon.RELATIVE_TIME.findall(page.text)
    pii.replace_pii(page.text, lambda _, private_text: texts.insert(0, private_text) or "")  # type: ignore[func-returns-value]
    masked_texts = [text for text in dict.fromkeys(texts) if text][:_MAX_MASKED_TEXT_COUNT]
    framing = await screenshots.measure_framing(
        executor.browser,
        element.ref,
        [*executor.vault.list_secret_encodings(), *masked_texts],
        waits_for_animations=still,
    )
    if earlier and framing.page_version and earlier.framing == framing:
        return earlier
    crop = await screenshots.capture_crop(framing)
    crop.text_boxes += _find_echoed_words(crop, values)
    screenshot = Screenshot.from_crop(crop, element.target.box, in_row=in_row, among_others=among_others)
    screenshot.framing = framing
    if recorded_text and not Page(text=recorded_text).is_truncated:
        screenshot.varying_blocks = frozenset(
            key for key, words in list_unmasked_words(crop).items() if any(word not in recorded_text for word in words)
        )
    return screenshot


def _find_echoed_words(crop: Crop, values: Collection[str]) -> list[tuple[str, Box]]:
    """Return the words of `values` in `crop`. A page may split a value, truncate it or change its case."""
    value_words = {word for value in values if not is_common_value(value) for word in _WORD.findall(value.casefold())}
    left, top, _, _ = crop.element_box
    return [
        (word, (left + x, top + y, width + 2, height + 2))
        for words, _ in crop.blocks.values()
        for word, (x, y, width, height) in words
        if (parts := _WORD.findall(word.casefold())) and value_words.issuperset(parts)
    ]


def _find_character_counters(text: str, lengths: set[int]) -> list[str]:
    """Return character counters such as "11/280" or "269 characters". A fraction must match one of `lengths`."""
    return [
        match[0]
        for match in lexicon.CHARACTER_COUNTER.finditer(text)
        if not match[2] or {int(match[1]), int(match[2]) - int(match[1])} & lengths
    ]


async def restore_pointer(executor: ActionExecutor, recorded: Screenshot, actual: Screenshot) -> None:
    """Move the pointer to its position in `recorded`, because hover styles affect the next screenshot."""
    if recorded.pointer != actual.pointer:
        (x, y), offset = actual.viewport_position, recorded.pointer
        with executor.browser.user_control.mark_own_input():
            await input.move_pointer(
                await executor.browser.get_current_tab(), (x + offset[0], y + offset[1]) if offset else (-1, -1)
            )


class LiveScreenshotRecorder:
    """Captures screenshots of live actions after a write, because a test cannot reach those steps."""

    def __init__(self, executor: ActionExecutor) -> None:
        self._executor = executor
        self._is_after_write = False
        self._page = Page()
        self._values: deque[str] = deque(maxlen=40)

    def reset(self) -> None:
        """Start a new task."""
        self._is_after_write = False
        self._values.clear()

    def observe_action(self, result: ActionResult) -> None:
        """Collect every text that may become a parameter, so that later screenshots mask it."""
        entry = result.entry
        self._page = entry.page_after
        self._is_after_write |= bool(entry.writes) and not entry.page_before.credential_prompt
        if entry.action in ("fill", "type", "upload") and entry.value:
            self._values.append(templates.render_text(entry.value))
        elif entry.target and entry.target.role != "button":
            self._values.append(entry.target.name)
        self._values.extend(entry.target.row if entry.target else [])
        if name := url_patterns.get_created_name(entry):
            self._values.append(name)

    async def capture_screenshot(self, ref: str) -> str | None:
        handle = queries.get_live_handle(self._executor.browser, ref)
        if not (self._is_after_write and handle and handle.role == "button"):
            return None
        try:
            [target] = await queries.describe_elements(self._executor.browser, [ref])
            if not target:
                return None
            screenshot = await capture_element(
                self._executor, ElementMatch(ref, target), self._page, self._values, in_row=bool(target.row)
            )
            return self._executor.journal.add_screenshot(screenshot.png)
        except SurefootError:
            return None  # the step gets its screenshot in its first successful run
