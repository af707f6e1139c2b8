"""Routine and flow files over a size limit are rejected."""

import json

import pytest

from surefoot.core.errors import SurefootError
from surefoot.routines.authoring import export_import
from surefoot.routines.recording.devtools_flow import is_flow


@pytest.mark.parametrize(
    ("steps", "message"),
    [([{}] * 400_000, "JSON tokens"), ([{}] * 20_000, "items"), ([[{}] * 9_000] * 4, "objects")],
    ids=["tokens", "items", "objects"],
)
def test_huge_routine_or_flow_is_refused_before_validation(tmp_path, steps, message):
    path = tmp_path / "a.json"
    path.write_text(json.dumps({"title": "A flow", "steps": steps}))
    with pytest.raises(SurefootError, match=f"{message}, too large for a routine"):
        is_flow(path)
    with pytest.raises(SurefootError, match=f"{message}, too large for a routine"):
        export_import.import_routines(path, str)
