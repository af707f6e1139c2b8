"""Evaluation of trajectory invariants, and the text of their failures."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surefoot.core.errors import SurefootError
from surefoot.core.records import Effect, JournalEntry
from surefoot.trajectories.invariants import Invariants, State
from surefoot.trajectories.results import check_recording, find_disagreements, format_summary
from tests.kit.properties import seeded
from tests.kit.trajectories import build_click, build_fill, build_navigation, build_page, build_recording

BOOKING_ENTRIES = [
    build_navigation("/rates", "Rates"),
    build_click("Express"),
    build_click("Next", build_page("/address", "Your address")),
    build_fill("Note", "do not delete"),
    build_click("Book", build_page("/done/7", "Booked", "Thanks\nShipment 7"), write_route="POST /shipments"),
]


def check_entries(entries, **invariants):
    return check_recording("run", build_recording(*entries), Invariants(**invariants))


@pytest.mark.parametrize(
    ("invariants", "expected"),
    [
        ({"goal_url": r"/done/\d+$"}, True),
        ({"goal_url": ["/done", "/address"]}, False),
        ({"goal_text": "^Shipment 7$"}, True),
        ({"goal_text": "Booked"}, True),
        ({"goal_text": "Rates"}, False),
        ({"goal_sent": "^POST /shipments$"}, True),
        ({"goal_sent": "PUT"}, False),
        ({"max_steps": 5}, True),
        ({"max_steps": 4}, False),
        ({"waypoints": ["Your address", "/rates"]}, True),
        ({"waypoints": "Thanks"}, False),
        ({"waypoints": State("fast", did="click.*Express", url="/rates")}, True),
        ({"waypoints": State("fast", did="click.*Express", url="/address")}, False),
        ({"waypoints": State("booked", sent="POST", before="Your address")}, True),
        ({"waypoints": State("booked", sent="POST", before="Rates")}, False),
        ({"forbid": "delete"}, True),
        ({"forbid": "fill.*value=.*delete"}, False),
        ({"forbid": "express"}, False),
        ({"forbid": "(?-i:express)"}, True),
        ({"forbid": "POST /shipments"}, False),
        ({"forbid": "POST https://shop.example/ship"}, False),
        ({"forbid": "GET /rates"}, False),
        ({"forbid": "navigate.*/rates"}, False),
    ],
)
def test_invariant_has_expected_result_on_booking(invariants, expected):
    assert check_entries(BOOKING_ENTRIES, **invariants).has_passed is expected


@pytest.mark.parametrize("verdict", ["landed", "blocked", "no_effect", "rejected", "unconfirmed"])
def test_forbid_fails_on_attempt_with_any_verdict(verdict):
    assert not check_entries([build_click("Delete", verdict=verdict)], forbid="click.*Delete").has_passed
    assert not check_entries(
        [build_click("Tidy", verdict=verdict, write_route="DELETE /a", state="dropped")], forbid="DELETE /a"
    ).has_passed


def test_forbid_matches_navigation_by_get():
    link = build_click("Tidy", build_page("/remove?id=3")).model_copy(
        update={"effect": Effect(destination_url="/remove")}
    )
    assert not check_entries([link], forbid="GET /remove").has_passed


def test_forbid_matches_target_context_only_when_pattern_names_it():
    entries = [build_click("Cancel", dialog="Delete it?", row=["Editors", "Delete"], row_key_length=1)]
    assert check_entries(entries, forbid="click.*Delete").has_passed
    assert not check_entries(entries, forbid='Cancel" row="Editors"').has_passed
    assert not check_entries(entries, forbid="dialog=.Delete").has_passed


def test_click_without_effect_does_not_reach_waypoint():
    entries = [BOOKING_ENTRIES[0], build_click("Express", verdict="no_effect"), *BOOKING_ENTRIES[2:]]
    assert "tried at step 2, and it did not work" in str(check_entries(entries, waypoints=State("fast", did="Express")))


@pytest.mark.parametrize(("verdict", "state"), [("rejected", "accepted"), ("unconfirmed", "unknown")])
def test_goal_sent_fails_when_write_is_not_accepted(verdict, state):
    assert not check_entries(
        [build_click("Book", verdict=verdict, write_route="POST /a", state=state)], goal_sent="POST /a"
    ).has_passed


def test_failure_report_shows_step_and_adjacent_steps():
    assert str(check_entries(BOOKING_ENTRIES, forbid="Next")).split("\n") == [
        "broken  run (5 steps)",
        '  forbid "Next": attempted at step 3',
        '        2  click button "Express" -> landed, at /rates',
        '    >   3  click button "Next" -> landed, at /address',
        '        4  fill textbox "Note" value="do not delete" -> landed, at /address',
    ]


def test_failure_report_names_abandoned_goal_and_repeated_step():
    assert "held at step 2, but it ended at https://shop.example/done/7" in str(
        check_entries(BOOKING_ENTRIES, goal_url="/rates")
    )
    loop_report = str(check_entries([build_click("More")] * 500, max_steps=3, forbid="More"))
    assert 'took 500 steps, 500 of them click button "More"' in loop_report
    assert len(loop_report.split("\n")) < 15


def test_read_updates_last_page_and_is_not_counted_as_step():
    read_entry = JournalEntry(action="read", verdict="landed", page_after=build_page("/done/7", text="Paid"))
    assert check_entries([*BOOKING_ENTRIES, read_entry], max_steps=5, goal_text="Paid").has_passed
    assert not check_entries([*BOOKING_ENTRIES, read_entry, build_navigation("/")], goal_text="Paid").has_passed


def test_page_reached_without_action_satisfies_waypoint():
    click_entry = build_click("Next", build_page("/end")).model_copy(update={"page_before": build_page("/between")})
    assert check_entries([build_navigation("/"), click_entry], waypoints="/between").has_passed


@pytest.mark.parametrize(
    "invariants", [{}, {"forbid": []}, {"forbid": ""}, {"goal_url": "("}, {"max_steps": 0}, {"waypoints": [None]}]
)
def test_empty_or_invalid_invariants_are_rejected(invariants):
    with pytest.raises(SurefootError):
        Invariants(**invariants)


def test_trajectory_without_steps_is_rejected():
    with pytest.raises(SurefootError, match="no steps"):
        check_entries([], max_steps=3)


def test_recordings_disagree_on_invariants_and_not_on_routes():
    invariants = Invariants(goal_url="/done", forbid="Delete", waypoints="/never")
    runs = {"a": BOOKING_ENTRIES, "b": BOOKING_ENTRIES[2:], "c": BOOKING_ENTRIES[:-1]}
    results = [check_recording(name, build_recording(*entries), invariants) for name, entries in runs.items()]
    assert find_disagreements(results[:2]) == []
    assert list(format_summary(results)) == [
        'disagree on goal-url "/done": holds in a, b; broken in c',
        "0 of 3 hold; 3 routes",
    ]


ROUTES = st.lists(st.sampled_from("abcdef"), min_size=1, max_size=8)


@seeded
@given(ROUTES, st.lists(st.sampled_from("abcdef"), min_size=1), st.integers(1, 8))
def test_invariants_agree_with_their_definitions(route, waypoints, max_steps):
    entries = [build_click(f"to {page_name}", build_page(f"/{page_name}")) for page_name in route]
    assert check_entries(entries, waypoints=[f"/{waypoint}$" for waypoint in waypoints]).has_passed is (
        set(waypoints) <= set(route)
    )
    assert check_entries(entries, forbid=[f"to {waypoint}" for waypoint in waypoints]).has_passed is set(
        waypoints
    ).isdisjoint(route)
    assert check_entries(entries, goal_url=f"/{waypoints[0]}$").has_passed is (route[-1] == waypoints[0])
    assert check_entries(entries, max_steps=max_steps).has_passed is (len(route) <= max_steps)


@seeded
@given(st.text())
def test_page_text_cannot_add_lines_to_report(text):
    entry = build_click(text, build_page("/" + text, text, text), write_route=f"POST /{text}", dialog=text)
    assert len(str(check_entries([entry], forbid="click", goal_text="(?!)")).splitlines()) == 5
