"""Comparison of recorded pages and writes with live ones."""

import pytest

from surefoot.core.records import Page
from surefoot.routines.matching import page_match
from surefoot.routines.schema import text_patterns
from tests.routines.builders import SITE, build_click, build_page, build_steps


@pytest.mark.parametrize(
    ("live_page", "difference"),
    [
        (build_page("/orders/9?tab=x", "Order 9 (2)", labels=["Note", "Qty", "Added"]), None),
        (Page(url=SITE + "/orders/7", headings=["Maintenance tonight", "Order 7 (0)"], labels=["Note"]), None),
        (build_page("/orders/new", "Order 9 (2)", labels=["Note", "Qty"]), "address"),
        (build_page("/orders/9", "Delete order 9", labels=["Note", "Qty"]), "heading"),
        (build_page("/orders/9", "Order 9 (2)", labels=["Card"]), "features"),
    ],
)
def test_page_match_reports_kind_of_difference(live_page, difference):
    step = build_steps(build_click("Next", build_page("/orders/12", "Order 12 (5)", labels=["Note", "Qty"])))[1]
    assert page_match.find_page_difference(step.pages[0], live_page, {}) == difference


def test_page_matches_without_its_empty_state_or_the_panels_around_its_fields():
    recorded = Page(url=SITE, headings=["No bills", "Help", "News"], regions=["aside", "table"], labels=["Who", "Sum"])
    [pattern] = build_steps(build_click("Add", recorded))[1].pages

    assert not page_match.find_page_difference(pattern, Page(url=SITE, headings=["Flat"], labels=["Who", "Sum"]), {})
    assert page_match.find_page_difference(pattern, Page(url=SITE, headings=["Flat"], labels=["Who"]), {}) == "heading"


def test_numbers_beside_fields_are_not_features_of_the_page():
    [pattern] = build_steps(build_click("Save", build_page("/code", "Code", labels=["Name", "4", "8", "2"])))[1].pages
    assert not page_match.find_page_difference(pattern, build_page("/code", "Code", labels=["Name", "0", "7"]), {})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rows per page: 100 1-100 of 500", "Rows per page: 100 500"),
        ("Rows per page: 100 401-500 of 500", "Rows per page: 100 500"),
        ("1 001 à 1 100 sur 2 500", "2 500"),
        ("901-1,000 of 2,500", "2,500"),
    ],
)
def test_list_position_is_reduced_to_its_total(text, expected):
    assert text_patterns.remove_list_position(text) == expected


@pytest.mark.parametrize(
    ("write_route", "expected"),
    [
        ("POST /items/77?do=save&1799", True),
        ("POST /items/77?do=delete", False),
        ("POST /items/77?do=save&also=publish", False),
        ("POST /items/purge?do=save", False),
        ("DELETE /items/77?do=save", False),
    ],
)
def test_write_match_compares_method_and_url(write_route, expected):
    recorded = build_steps(build_click("Go", write_routes=["POST /items/5?do=save&1700"]))[1].writes[0]
    assert page_match.matches_write(recorded, build_click("Go", write_routes=[write_route]).writes[0], {}) is expected
