"""Decides whether a viewport is close enough to the recorded one for screenshots to be compared."""

from bisect import bisect_right

_BREAKPOINTS = (576, 768, 992, 1200)
_MAX_WIDTH_DIFFERENCE_RATIO = 0.15


def is_similar_viewport(recorded: tuple[int, int], current: tuple[int, int]) -> bool:
    smaller_width, larger_width = sorted((recorded[0], current[0]))
    breakpoint_count = bisect_right(_BREAKPOINTS, larger_width) - bisect_right(_BREAKPOINTS, smaller_width)
    return breakpoint_count == 0 or (
        breakpoint_count == 1 and larger_width - smaller_width <= _MAX_WIDTH_DIFFERENCE_RATIO * larger_width
    )
