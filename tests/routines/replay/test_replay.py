"""Recording, saving and replaying a routine, with each pause reason and its recovery."""

import json

import pytest

from tests.kit import MODERN_PROTOCOL, build_html_response, build_redirect
from tests.kit.notes_app import NotesApp
from tests.kit.routines import DESCRIPTION, RoutineClient

OVERLAY_TEMPLATE = '<div id=cover role=dialog aria-label=Offer style="position:fixed;inset:0">{}</div>'


@pytest.fixture
def notes_app(site):
    return NotesApp(site)


async def test_routine_replays_in_new_server_and_saves_repaired_target(start_agent, notes_app):
    async with start_agent() as agent:
        routine = await notes_app.record_actions(agent)
        draft = await routine.create_draft(title="First note")
        assert '3. fill textbox "Title" = "{{title}}"' in draft and "[commit: POST /notes]" in draft
        assert (await agent.call_tool("routine_save", name=routine.name)).text.startswith("refused: test")
        await routine.edit_draft("navigate", [1, 2], "/notes/new")
        assert "performed 2 of 3 steps, checked step 3" in await routine.test_draft()
        await agent.call_tool_or_fail("routine_save", name=routine.name)
        assert notes_app.saved == []
    async with start_agent(protocol_version=MODERN_PROTOCOL) as routine.agent:
        assert routine.name in await routine.agent.open_url(notes_app.site.build_url("/notes"))
        paused = await routine.replay(title="Second")
        assert '"Title" = "Second"' in paused and notes_app.saved == []
        done = await routine.approve(paused)
        assert done.status == "done" and notes_app.saved == ["Second"]
        assert len(paused.text) + len(done.text) < 900

        notes_app.button = "<button>Back</button> <button>Save and delete</button> <button>Keep</button>"
        paused = await routine.replay(title="Third")
        assert paused.reason == "element" and notes_app.saved == ["Second"]
        approval_pause = await routine.resume(paused, ref=paused.find_ref("button", "Keep"))
        assert "chosen anew" in approval_pause and "saved as v2" in await routine.approve(approval_pause)
        await routine.replay_and_approve(title="Fourth")
        notes_app.button = "<button>Save</button>"
        await routine.replay_and_approve(title="Fifth")
        assert notes_app.saved == ["Second", "Third", "Fourth", "Fifth"] and routine.version_file_names == [
            "v1.json",
            "v2.json",
        ]
        assert "4 of 4 recent runs done, 1 needed help" in await routine.agent.call_tool_or_fail(
            "routine_list", find="routine"
        )


async def test_harmless_page_changes_do_not_pause(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.link = f"<span id=late></span><script>setTimeout(() => late.innerHTML = `{notes_app.link}`, 400)</script>"
    notes_app.heading = "New note</h1><p role=status>Maintenance tonight</p><h1 hidden>"
    notes_app.button = "<span><button id=b7 class=primary>Save</button></span>"
    notes_app.extra = "<script>$('input').disabled = true; setTimeout(() => $('input').disabled = false, 1200)</script>"
    await routine.replay_and_approve(title="{{secret:NONE}} {{title}}")
    assert notes_app.saved == ["{{secret:NONE}} {{title}}"] and routine.version_file_names == ["v1.json"]


async def test_changed_page_pauses_until_accepted(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.heading = "Write something"
    paused = await routine.replay(title="A")
    assert paused.reason == "page" and 'recorded with heading "New note"' in paused
    assert (await routine.resume(paused, "happened")).is_error
    assert (await routine.resume(paused, "retry")).reason == "page"
    assert (await routine.approve(await routine.resume(paused, "accept"))).status == "done"
    await routine.replay_and_approve(title="B")
    assert notes_app.saved == ["A", "B"]


async def test_duplicate_targets_pause_instead_of_matching_by_position(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.button = "<button>Save</button> <button>Save</button>"
    paused = await routine.replay(title="A")
    assert paused.reason == "element" and "several matches" in paused
    aborted = await routine.resume(paused, "abort")
    assert aborted.status == "failed" and aborted.is_error and notes_app.saved == []


async def test_duplicate_target_is_recorded_with_discriminator(agent, site):
    def serve_sections(*names):
        site.serve_page(
            "".join(f"<h2>{name}</h2><button onclick=\"hit('{name}');say('ok')\">Show</button>" for name in names)
        )

    serve_sections("Billing", "Shipping")
    routine = await RoutineClient.start_recording(agent, site.build_url())
    await agent.click((await agent.take_snapshot()).find_lines("button", "Show")[1].ref)
    await routine.create_draft()
    serve_sections("Shipping", "Billing")
    assert (await routine.test_draft()).status == "done"
    assert await site.evaluate("hits") == ["Shipping"]


async def test_visual_change_pauses_with_screenshots(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.button += ' <canvas width=60 height=20 style="background:red"></canvas>'
    paused = await routine.replay(title="A")
    assert paused.reason == "picture" and paused.images and notes_app.saved == []
    await routine.approve(await routine.resume(paused, "accept"))
    await routine.replay_and_approve(title="B")
    assert notes_app.saved == ["A", "B"]


async def test_accepting_one_restyle_updates_later_screenshots(agent, site):
    page = """<h1>Wizard</h1><p><button onclick="say('1')">One</button><p style="margin:120px 0">
      <button onclick="say('2')">Two</button><p><button onclick="post('/ok')">Publish</button>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    for name in ("One", "Two", "Publish"):
        await routine.click(name)
    await routine.draft_and_save()
    site.serve_page(page + "<style>button { background: navy; color: white }</style>")
    paused = await routine.resume(await routine.replay(), "accept")
    assert paused.reason == "approval" and "its picture has changed" in paused and paused.images
    assert "renewed the picture of steps 3, 4" in await routine.approve(paused)
    assert "changed" not in await routine.replay()


async def test_overlay_blocks_replay_until_agent_dismisses_it(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.extra = OVERLAY_TEMPLATE.format('<button onclick="cover.remove()">No thanks</button>')
    paused = await routine.replay(title="A")
    assert paused.reason == "blocked" and "Offer" in paused
    await routine.click("No thanks")
    await routine.approve(await routine.resume(paused, "retry"))
    assert notes_app.saved == ["A"]


async def test_optional_step_is_skipped_only_when_banner_is_absent(agent, notes_app):
    plain_link = notes_app.link
    notes_app.link = banner = plain_link + OVERLAY_TEMPLATE.format(
        '<button onclick="cover.remove()">No thanks</button>'
    )
    routine = await RoutineClient.start_recording(agent, notes_app.site.build_url("/notes"))
    await routine.click("No thanks")
    await routine.click("New note", "link")
    assert "[optional]" in await routine.create_draft()
    assert '{"op": "optional", "steps": [2]}' in await routine.edit_draft("optional", [2], "false")
    await routine.edit_draft("optional", [2])
    await routine.test_and_save()
    for notes_app.link, is_skipped in ((plain_link, True), (banner, False)):
        done = await routine.replay()
        assert done.status == "done" and ("skipped step 2" in done) == is_skipped and "/notes/new" in done


async def test_commit_with_different_effect_is_not_resent(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.build_response = lambda: build_redirect("/thanks")
    paused = await routine.approve(await routine.replay(title="A"))
    assert paused.reason == "effect" and "it led to" in paused
    assert (await routine.resume(paused, "retry")).reason == "effect"
    assert "saved as v2" in await routine.resume(paused, "accept")
    await routine.replay_and_approve(title="B")
    assert notes_app.saved == ["A", "B"]


async def test_commit_without_effect_cannot_be_accepted(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.button = "<button type=button>Save</button>"
    paused = await routine.approve(await routine.replay(title="A"))
    assert paused.reason == "effect" and (await routine.resume(paused, "accept")).is_error
    assert (await routine.replay(title="A")).reason == "approval"


async def test_rejected_commit_pauses_and_retry_does_not_resend(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    refusal = "<p role=alert class=error>That title is taken</p>"
    notes_app.site.add_route(
        "POST /notes", lambda request: build_html_response(notes_app.render_form(request) + refusal)
    )
    paused = await routine.approve(await routine.replay(title="A"))
    assert paused.reason == "rejected" and "That title is taken" in paused
    assert (await routine.resume(paused, "retry")).status == "paused" and len(
        notes_app.site.get_requests("POST /notes")
    ) == 2


async def test_finishing_manually_saves_agent_actions_as_steps(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.button = (
        '<button type=button onclick="keep.hidden = false">Review</button> <button id=keep hidden>Keep</button>'
    )
    paused = await routine.resume(await routine.replay(title="A"), "by_hand")
    assert "no action by hand" in await routine.resume(paused, "finish")
    await routine.click("Review")
    assert "a commit left" in await routine.resume(paused, "finish")
    await routine.click("Keep")
    assert "saved as v2" in await routine.resume(paused, "finish")
    assert "sent before" in (second_pause := await routine.replay(title="A")) and "not sent" not in second_pause
    await routine.replay_and_approve(title="B")
    assert notes_app.saved == ["A", "B"]


async def test_row_matches_parameter_and_manual_choice_is_not_saved(agent, site):
    rows = "".join(
        f"<tr><td>{name}<td><button onclick=\"hit('{name}');say('Opened')\">Open</button>"
        for name in ("Ada Corp", "Bolt Ltd", "Bolt Ltd Europe")
    )
    routine = await RoutineClient.start_recording(agent, site.serve_page(f"<h1>Customers</h1><table>{rows}</table>"))
    await routine.click("Open", row="Ada Corp")
    await routine.draft_and_save(customer="Ada Corp")
    assert (await routine.replay(customer="Bolt Ltd")).status == "done"
    assert await site.evaluate("hits") == ["Bolt Ltd"]
    paused = await routine.replay(customer="Bolt")
    assert paused.reason == "element" and await site.evaluate("hits") == []
    assert (await routine.resume(paused, ref=await agent.find_ref("button", "Open", "Ada Corp"))).status == "done"
    assert routine.version_file_names == ["v1.json"]


async def test_different_viewport_disables_screenshot_check_unless_matched(start_agent, agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.button += ' <canvas width=60 height=20 style="background:red"></canvas>'
    async with start_agent(home=agent.home, args=["--viewport", "600x700"]) as routine.agent:
        paused = await routine.replay(title="A")
        assert paused.reason == "approval" and "picture off" in paused
        assert "picture off" in await routine.approve(paused) and routine.version_file_names == ["v1.json"]
        matched_viewport_reply = await routine.agent.call_tool(
            "routine_replay", name=routine.name, params={"title": "B"}, match_viewport=True
        )
        assert matched_viewport_reply.reason == "picture" and await notes_app.site.evaluate("innerWidth") == 1280


async def test_long_run_returns_running_reports_progress_and_continues(start_agent, site):
    async with start_agent(env={"SUREFOOT_PATIENCE": "2"}) as agent:
        routine = await RoutineClient.start_recording(agent, site.serve_page("<h1>Build</h1><p>Ready</p>"))
        await routine.act("wait", value="Ready")
        assert "[up to 600 s]" in await routine.create_draft()
        await routine.test_and_save()
        site.serve_page("<h1>Build</h1>")

        async def replay_until_wait_step():
            reply = await agent.call_tool("routine_replay", name=routine.name)
            while "step 1 of 2" in reply:
                reply = await routine.resume(reply)
            return reply

        running_reply, progress_updates = await replay_until_wait_step(), []
        assert running_reply.status == "running" and "is in progress" in await routine.replay()

        async def record_progress(completed, total, message):
            progress_updates.append((completed, total))
            await site.evaluate("void say('Ready')")

        await agent.client.call_tool("routine_resume", {"run": running_reply.run_id}, progress_callback=record_progress)
        assert progress_updates[0] == (1, 2) and (await routine.resume(running_reply)).status == "done"
        assert "aborted at step 2" in await routine.resume(await replay_until_wait_step(), "abort")


async def test_invalid_input_is_rejected_before_first_step(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    request_count = len(notes_app.site.requests)
    replies = {
        "Missing parameter title": await routine.replay(),
        'Unknown parameter "colour"': await routine.replay(title="A", colour="red"),
        "must be a string": await routine.replay(title=None),
        "no saved routine": await agent.call_tool("routine_replay", name="no-such-routine"),
        "refused: name": await agent.call_tool("routine_replay", name="../journal"),
        "has no run": await agent.call_tool("routine_approve", run="r0"),
        "no actions": await agent.call_tool("routine_draft", name="nothing", description=DESCRIPTION),
        "refused: commit": await routine.edit_draft("remove", [4]),
        "refused: site": await routine.edit_draft("navigate", [1], notes_app.site.other_origin + "/notes"),
    }
    for expected_text, reply in replies.items():
        assert reply.is_error and expected_text in reply
    assert len(notes_app.site.requests) == request_count
    paused = await routine.replay(title="A")
    assert (await routine.resume(paused, ref="e999999999")).is_error
    assert (await routine.approve(paused)).status == "done"


async def test_corrupt_or_tampered_routine_does_not_run(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    directory = agent.home / "routines" / routine.name
    tampered_routine = json.loads((directory / "v1.json").read_text())
    del tampered_routine["steps"][3]["needs_approval"]
    (directory / "v2.json").write_text(json.dumps(tampered_routine))
    assert "refused: commit" in await routine.replay(title="A")
    (directory / "v3.json").write_text('{"format": 1, "steps": [')
    assert "v3.json is damaged" in await routine.replay(title="A")
    assert f"{routine.name} v3 is damaged" in await agent.call_tool_or_fail("routine_list", find=routine.name)
    assert notes_app.saved == []


async def test_draft_test_checks_retarget_and_edit_after_commit(agent, notes_app):
    routine = await notes_app.record_actions(agent)
    await routine.create_draft(title="First note")
    notes_app.link = '<a href="/notes/new">Compose</a>'
    await agent.open_url(notes_app.site.build_url("/notes"))
    assert 'click link "Compose"' in await routine.edit_draft("retarget", [2], await agent.find_ref("link", "Compose"))
    await routine.edit_draft("expect", [4], "Words that never showed")
    failed = await routine.test_draft()
    assert failed.status == "failed" and "recorded pages: step 4" in failed
    await routine.edit_draft("undo")
    await routine.test_and_save()
    assert notes_app.saved == []


async def test_duplicate_button_is_distinguished_by_adjacent_field(agent, site):
    def serve_rows(*names):
        row = "<div class={0}><input aria-label={0}><button onclick=\"hit('{0}');say('ok')\">Add</button></div>"
        site.serve_page("".join(map(row.format, names)))

    serve_rows("Tag", "Field")
    routine = await RoutineClient.start_recording(agent, site.build_url())
    await agent.click((await agent.take_snapshot()).find_lines("button", "Add")[0].ref)
    await routine.create_draft()
    serve_rows("Field", "Tag")
    assert (await routine.test_draft()).status == "done" and await site.evaluate("hits") == ["Tag"]


async def test_replay_preserves_tab_with_unsaved_changes(agent, notes_app):
    routine = await notes_app.record_routine(agent)
    notes_app.site.serve_page(
        "<input aria-label=Memo><script>onbeforeunload = (e) => e.preventDefault()</script>", path="/memo"
    )
    await agent.open_url(notes_app.site.build_url("/memo"))
    await routine.fill("Memo", "Not saved")
    await routine.replay_and_approve(title="A")
    assert await notes_app.site.evaluate("$('input').value", path="/memo") == "Not saved"


@pytest.mark.parametrize("loading_indicator", ["skeleton", "script"])
async def test_replay_waits_for_lazy_loaded_target(agent, notes_app, loading_indicator):
    routine = await notes_app.record_routine(agent)
    on_load = "() => late.outerHTML = '<a href=/notes/new>New note</a>'"
    script = "document.head.appendChild(Object.assign(document.createElement('script'), {src: '/slow?seconds=1'}))"
    notes_app.link = {
        "skeleton": f"<span id=late class=skeleton>...</span><script>setInterval({on_load}, 1000)</script>",
        "script": f"<span id=late></span><script>onload = () => setTimeout(() => {script}.onload = {on_load})</script>",
    }[loading_indicator]
    await routine.replay_and_approve(title="A")


async def test_hover_style_does_not_fail_screenshot_check(agent, site):
    page = """<style>button:hover { background: navy }</style><h1>Wizard</h1><p style="margin-top: 20px">
      <button onclick="say('1')">One</button></p><p style="position: absolute; top: 300px; margin: 0">
      <button onclick="post('/ok')">Publish</button>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page))
    await routine.click("One")
    await routine.click("Publish")
    await routine.draft_and_save()
    paused = await routine.replay()
    await agent.act("hover", await agent.find_ref("button", "Publish"))
    assert (await routine.approve(paused)).status == "done"


async def test_button_matches_its_card_despite_added_wrappers(agent, site):
    def serve_cards(depth):
        button = "<div>" * depth + "<button onclick=\"hit('{0}');say('ok')\">Open</button>" + "</div>" * depth
        site.serve_page(
            "".join(f"<div class=card><b>{name}</b>{button.format(name)}</div>" for name in ("Ada", "Bolt"))
        )

    serve_cards(0)
    routine = await RoutineClient.start_recording(agent, site.build_url())
    await agent.click((await agent.take_snapshot()).find_lines("button", "Open")[0].ref)
    await routine.draft_and_save(customer="Ada")
    serve_cards(9)
    assert (await routine.replay(customer="Bolt")).status == "done" and await site.evaluate("hits") == ["Bolt"]


async def test_renamed_button_ranks_above_recorded_siblings(agent, notes_app):
    notes_app.button = "<button>Save</button> <button>Save and close</button>"
    routine = await notes_app.record_routine(agent)
    notes_app.button = "<button>Save and close</button> <button>Keep</button>"
    assert (await routine.replay(title="A")).lines[0].name == "Keep"


@pytest.mark.parametrize("page", ["<label for=q>Query</label>{}", "<label>Query {}</label>"])
async def test_second_field_with_same_label_is_ambiguous(agent, site, page):
    field = "<input id=q>" if "for=" in page else "<input name=q>"
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format(field)))
    await routine.fill("Query", "toner")
    await routine.draft_and_save()
    site.serve_page(page.format(field * 2))
    assert "several matches" in await routine.replay()


async def test_screenshot_check_ignores_total_count_and_table_edge(agent, site):
    page = """<p style="margin: 0"><button style="height: 20px" onclick="say('ok')">Go</button> {} selected</p>
      <table style="margin-top: 38px; width: 300px; border-spacing: 0"><tr style="height: 40px; background: {}"><td>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("1 of 5", "white")))
    await routine.click("Go")
    await routine.draft_and_save()
    site.serve_page(page.format("1 of 8", "gold"))
    assert (await routine.replay()).status == "done"
    site.serve_page(page.format("8 of 8", "gold"))
    assert (await routine.replay()).reason == "picture"


async def test_screenshot_is_recorded_after_css_transition_ends(agent, site):
    page = """<style>:has(:checked) + b { background: navy; transition: background %s linear }</style>
      <label><input type=checkbox>Notify me</label> <b>by post</b> <button onclick="post('/ok')">Submit</button>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page % "0.9s"))
    await routine.fill("Notify me", "true", "checkbox")
    await routine.click("Submit")
    await routine.draft_and_save()
    site.serve_page(page % "0s")
    await routine.replay_and_approve()


async def test_screenshot_check_ignores_content_behind_dialog(agent, site):
    page = """<body style="background: {}"><dialog open>{} <button onclick="say('ok')">Show</button></dialog>"""
    routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("white", "Test")))
    await routine.click("Show")
    await routine.draft_and_save()
    site.serve_page(page.format("gold", "Test"))
    assert (await routine.replay()).status == "done"
    site.serve_page(page.format("gold", "Live"))
    assert (await routine.replay()).reason == "picture"


async def test_heading_number_after_last_commit_may_differ(agent, notes_app):
    numbers = iter(range(1, 9))
    notes_app.site.add_route("/made", lambda request: f"<h1>Untitled{next(numbers)}</h1>")
    notes_app.build_response = lambda: build_redirect("/made")
    await (await notes_app.record_routine(agent)).replay_and_approve(title="Second")
    assert notes_app.saved == ["Second"]


async def test_screenshot_check_allows_reordered_but_not_restyled_buttons(agent, site):
    def serve_page(order, color="gold"):
        buttons = {
            "go": "<button onclick=\"say('ok')\">Go</button>",
            "plan": f'<button style="background: {color}">Monthly</button>',
            "stop": '<button style="background: navy; width: 140px">Stop</button>',
            "help": '<button style="background: teal">Help</button>',
        }
        return site.serve_page(f'<p style="margin: 60px 200px">{" ".join(buttons[name] for name in order.split())}</p>')

    routine = await RoutineClient.start_recording(agent, serve_page("go plan stop help"))
    await routine.click("Go")
    await routine.draft_and_save()
    for order in ("help go stop plan", "plan stop help go"):
        serve_page(order)
        assert (await routine.replay()).status == "done"
    serve_page("go plan help stop", color="red")
    assert (await routine.replay()).reason == "picture"


async def test_screenshot_check_ignores_text_clipped_at_edge(agent, site):
    page = """<p style="margin: 20px 0 0; font: 30px/34px serif">{}</p>
      <p style="margin: {}px 0"><button onclick="say('ok')">Go</button>"""
    for gap, expected_status in ((38, "done"), (20, "paused")):
        routine = await RoutineClient.start_recording(agent, site.serve_page(page.format("gjpqy gjpqy gjpqy", gap)))
        await routine.click("Go")
        await routine.draft_and_save()
        site.serve_page(page.format("same as in the rest", gap))
        assert (await routine.replay()).status == expected_status


@pytest.mark.parametrize(("recorded_field_count", "expected_status"), [(1, "paused"), (2, "done")])
async def test_field_labelled_by_position_pauses_when_duplicate_is_new(
    agent, site, recorded_field_count, expected_status
):
    def serve_page(field_count):
        return site.serve_page(
            "<h1>Contact</h1><div><span>Phone</span>" + '<input oninput="hit()">' * field_count + "</div>"
        )

    routine = await RoutineClient.start_recording(agent, serve_page(recorded_field_count))
    await routine.fill("Phone", "first")
    await routine.draft_and_save()
    serve_page(2)
    assert (await routine.replay()).status == expected_status
    assert await site.evaluate("$('input').value") == ("first" if expected_status == "done" else "")


async def test_changed_text_under_same_aria_label_is_shown_in_candidate_and_approval(agent, notes_app):
    notes_app.button = '<button aria-label="Save">Save</button>'
    routine = await notes_app.record_routine(agent)
    notes_app.button = '<button aria-label="Save">Delete everything</button>'
    paused = await routine.replay(title="A")
    assert paused.reason == "element" and 'showing "Delete everything"' in paused.lines[0].suffix
    assert 'showing "Delete everything"' in await routine.resume(paused, ref=paused.lines[0].ref)


async def test_draft_reports_omitted_last_action(agent, site):
    routine = await RoutineClient.start_recording(
        agent, site.serve_page("<form><label>Name <input required></label><button>Go</button>")
    )
    await agent.click(await agent.find_ref("button", "Go"))
    assert "the last action is no step, since it was rejected" in await routine.create_draft()


@pytest.mark.parametrize("side", ["before", "after"])
async def test_duplicate_select_inside_label_pauses(agent, site, side):
    field = '<select name=action {} oninput="hit()"><option>None<option>Archive</select>'
    routine = await RoutineClient.start_recording(
        agent, site.serve_page(f"<h1>Notes</h1><label>Action {field.format('')}</label>")
    )
    await routine.fill("Action", "Archive", "combobox")
    await routine.draft_and_save()
    selects = [field.format("aria-label=Action"), field.format("")][:: 1 if side == "before" else -1]
    site.serve_page(f"<h1>Notes</h1><label>Action {''.join(selects)}</label>")
    assert (await routine.replay()).reason == "element" and await site.evaluate("hits") == []


async def test_last_counts_only_recordable_actions_however_many_others_follow(agent, site):
    routine = await RoutineClient.start_recording(agent, site.serve_page("<h1>Notes</h1><label>Title <input></label>"))
    await routine.fill("Title", "Plan")
    for _ in range(9):
        await agent.call_tool_or_fail("read")

    draft = await agent.call_tool_or_fail("routine_draft", name=routine.name, description="Type a title.", last=2)

    assert "1. navigate" in draft and '2. fill textbox "Title"' in draft and "3. " not in draft
