"""A recorded shortcut means the same on every platform."""

import sys

import pytest

from surefoot.browser.input import generalize_shortcut


@pytest.mark.parametrize(
    ("platform", "shortcut", "expected"),
    [
        ("linux", "Control+Shift+s", "ControlOrMeta+Shift+s"),
        ("win32", "ctrl++", "ControlOrMeta++"),
        ("darwin", "Meta+Enter", "ControlOrMeta+Enter"),
        ("darwin", "Control+a", "Control+a"),
        ("darwin", "Control+Meta+f", "Control+Meta+f"),
        ("linux", "Enter", "Enter"),
    ],
)
def test_primary_modifier_is_generalized(platform, shortcut, expected, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    assert generalize_shortcut(shortcut) == expected
