"""`surefoot report`."""

import re

from tests.kit.command import run_surefoot
from tests.kit.notes_app import NotesApp


async def test_report_lists_each_step_and_escapes_page_text(agent, site, tmp_path):
    notes_app = NotesApp(site)
    routine = await notes_app.record_routine(agent)
    notes_app.button = """<button style="background: darkred; color: white">Save</button>"""
    paused = await routine.replay(title="<script>hit()</script>")
    done = await routine.approve(await routine.resume(paused, "accept"))

    result = run_surefoot("report", done.run_id, "-o", tmp_path / "run.html", home=agent.home)

    assert result.returncode == 0, result.stderr
    report_html = (tmp_path / "run.html").read_text()
    assert not re.search(r"<script|<link|src=\"(?!data:)", report_html)
    page = await agent.open_url(site.serve_page(report_html, path="/report"))
    assert len([line for line in page.find_lines("heading") if re.match("navigate|click|fill", line.name)]) == 4
    image_names = ["The page, with secrets masked", "Recorded picture of step 4", "Found picture of step 4"]
    assert [line.name for line in page.find_lines("img")] == image_names
    text = (await agent.call_tool_or_fail("read")).text
    for expected_text in (
        "title <script>hit()</script>",
        "POST /notes 303",
        "Paused for picture, answered accept",
        "element ok",
    ):
        assert expected_text in text


async def test_batch_report_lists_run_of_each_row(agent, site, tmp_path):
    routine = await NotesApp(site).record_routine(agent)
    paused = await agent.call_tool("routine_replay", name=routine.name, rows=[{"title": "One"}, {"title": "Two"}])
    done = await routine.approve(paused, all=True)

    run_surefoot("report", done.run_id, "-o", tmp_path / "batch.html", home=agent.home)

    listed_runs = re.findall(r"title = (\w+).*?surefoot report (r\w+)", (tmp_path / "batch.html").read_text(), re.S)
    assert [title for title, _ in listed_runs] == ["One", "Two"]
    assert len({done.run_id, *(run_id for _, run_id in listed_runs)}) == 3


def test_report_error_names_unknown_run_id(home):
    result = run_surefoot("report", "r404", home=home)
    assert (result.returncode, "r404" in result.stderr) == (2, True)
