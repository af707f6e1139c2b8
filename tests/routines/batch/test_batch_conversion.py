"""Batches send converted values, fail only the ambiguous rows, and never resend a row whose notation changed."""

import json

from tests.kit.batch_apps import read_outcomes, read_results, write_title_rows
from tests.kit.command import run_surefoot
from tests.kit.http import DROP_CONNECTION

DAY_FIRST_FORMAT = json.dumps({"patterns": ["|{dd}.{MM}.{yyyy}"]})


def set_value_format(home, tickets_app, value_format):
    path = home / "routines" / tickets_app.name / "v1.json"
    routine = json.loads(path.read_text())
    routine["params"]["title"] = {"value_format": value_format}
    path.write_text(json.dumps(routine))


def run_batch(home, tickets_app, path):
    return run_surefoot("run", tickets_app.name, "--headless", "--yes", "--rows", path, home=home)


def test_ambiguous_row_fails_and_other_rows_run(tickets_app, home, tmp_path):
    set_value_format(home, tickets_app, DAY_FIRST_FORMAT)
    path = write_title_rows(tmp_path / "rows.csv", ["05/06/2028", "#BEZUG!", "2028-05-07"])
    result = run_batch(home, tickets_app, path)
    assert result.returncode == 1 and tickets_app.saved == ["07.05.2028"]
    assert read_outcomes(path) == ["failed", "failed", "done"]
    assert 'row 2 failed: title is "05/06/2028", which can mean 2028-05-06 or 2028-06-05' in result.stdout
    assert "a spreadsheet error" in read_results(path)[1]["detail"]


def test_rows_sent_unconverted_are_not_sent_again(tickets_app, home, tmp_path):
    sent_values = ["2028-05-06", "2028-05-07", "05/06/2028"]
    path = write_title_rows(tmp_path / "rows.csv", sent_values)
    tickets_app.response_overrides = dict.fromkeys(sent_values[1:], lambda: DROP_CONNECTION)
    run_batch(home, tickets_app, path)
    assert read_outcomes(path) == ["done", "unconfirmed", "unconfirmed"]

    set_value_format(home, tickets_app, DAY_FIRST_FORMAT)
    run_batch(home, tickets_app, write_title_rows(path, [*sent_values, "2028-05-08"]))
    assert read_outcomes(path) == ["done", "unconfirmed", "unconfirmed", "done"]
    assert tickets_app.saved == [*sent_values, "08.05.2028"]
