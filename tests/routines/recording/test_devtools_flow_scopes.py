"""A Recorder step acts in its own target and frame, although other documents match its selector."""

import json

import pytest

from tests.kit.command import run_surefoot


def build_field(site, name, extra=""):
    """Return the URL of a page whose field reports each input to the server."""
    site.add_route("GET /typed", lambda _: {})
    handler = f"new Image().src = '/typed?{name}=' + value"
    return site.serve_page(f'<label>{name} <input id=entry onchange="{handler}"></label>{extra}', f"/{name}")


def import_flow(home, path, url, *steps):
    path.write_text(json.dumps({"title": "Fill the fields", "steps": [{"type": "navigate", "url": url}, *steps]}))
    return run_surefoot("import", path, "--headless", home=home)


def build_change(value, **scope):
    return {"type": "change", "value": value, "selectors": [["#entry"]], **scope}


def list_inputs(site):
    return [dict(request.query) for request in site.get_requests("/typed")]


def test_steps_act_in_their_frame_and_tab(site, home, tmp_path):
    inner_url, first_url, popup_url = (build_field(site, name) for name in ("inner", "first", "popup"))
    second_url = build_field(site, "second", f"<iframe src={inner_url}></iframe>")
    frames = f"<iframe src={first_url}></iframe><iframe src={second_url} width=500 height=300></iframe>"
    top_url = build_field(site, "top", f"{frames}<a id=open target=_blank href='{popup_url}?visit=2'>Open</a>")
    result = import_flow(
        *(home, tmp_path / "flow.json", top_url),
        build_change("a", frame=[1]),
        build_change("b", frame=[1, 0]),
        build_change("c", target=first_url),
        {"type": "click", "selectors": [["#open"]]},
        build_change("d", target=f"{popup_url}?visit=1"),
        build_change("e", target="main"),
    )
    assert result.returncode == 0, result
    assert list_inputs(site) == [{"second": "a"}, {"inner": "b"}, {"first": "c"}, {"popup": "d"}, {"top": "e"}]


@pytest.mark.parametrize("scope", [{}, {"frame": [1]}, {"target": "https://shop.example/absent"}])
def test_step_pauses_when_only_another_frame_matches(site, home, tmp_path, scope):
    top_url = site.serve_page(f"<h1>Top</h1><iframe src={build_field(site, 'child')}></iframe>")
    result = import_flow(home, tmp_path / "flow.json", top_url, build_change("a", **scope))
    assert result.returncode == 3 and "reason=element" in result.stdout, result
    assert list_inputs(site) == []
