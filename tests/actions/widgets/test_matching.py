"""Properties of the rules that match a label with an option, and a date with what a widget shows."""

from datetime import date, timedelta

from babel.dates import format_date
from hypothesis import assume, given
from hypothesis import strategies as st

from surefoot.actions.widgets import moments, option_matching
from tests.kit.properties import seeded

words = st.text("abcdé", min_size=1, max_size=4)
labels = st.lists(words, min_size=1, max_size=3).map(" ".join)
dates = st.dates(date(1950, 1, 1), date(2060, 1, 1))
locales = st.sampled_from(["en", "en_GB", "de", "fr", "es", "nl", "pl", "ru", "ja"])


@seeded
@given(st.lists(labels, max_size=6), labels)
def test_label_matches_only_options_with_the_whole_label(option_labels, label):
    options = [{"label": option_label, "aliases": []} for option_label in option_labels]

    matches = option_matching.find_options(options, label.upper())

    assert [option["label"] for option in matches] == [other for other in option_labels if other == label]


@seeded
@given(labels, words)
def test_longer_option_never_passes_for_the_label(label, prefix):
    longer_label = f"{prefix} {label}"

    assert not option_matching.shows_label(longer_label, [label])
    assert not option_matching.mentions_label(f"To {longer_label}", [label], [longer_label])


@seeded
@given(dates, st.integers(-400, 400), locales)
def test_displayed_date_is_recognized_and_no_other(day, offset, locale):
    assume(offset)
    shown = [format_date(day, "long", locale)]

    assert moments.shows_moments(shown, moments.parse_moments(day.isoformat()))
    assert not moments.shows_moments(shown, moments.parse_moments((day + timedelta(offset)).isoformat()))


@seeded
@given(dates, locales)
def test_calendar_header_gives_its_month(day, locale):
    header = format_date(day, "y年M月" if locale == "ja" else "LLLL y", locale)

    assert moments.parse_month([], header, locale[:2]) == [day.replace(day=1)]
