"""Requests that a page sends around a step: reads by other methods, follow-up POSTs and autosaves."""

from surefoot.core.observations import FieldState, SentRequest
from surefoot.routines.matching.autosave_diff import find_unexplained_field
from surefoot.routines.matching.field_diff import compare_fields, list_field_substitutions
from surefoot.routines.matching.substitution import Substitution, ValueMatcher
from tests.kit import build_status_response
from tests.kit.routines import RoutineClient
from tests.kit.tasks import record_task

ORDER_PAGE = """<h1>Order</h1><button onclick="placeOrder()">Go</button><script>async function placeOrder() {{
  await post('/ok'); history.pushState(0, '', '/thanks'); say('Ordered');
  await new Promise((resolve) => setTimeout(resolve)); {} }}</script>"""


async def test_post_after_a_commit_leaves_only_if_recorded_and_its_failure_counts(agent, site):
    site.add_route("POST /orders/search", lambda _: {})
    site.add_route("POST /charge", lambda _: build_status_response(500))
    routine = await record_task(agent, site.serve_page(ORDER_PAGE.format("post('/orders/search')")), ("Go",))
    assert "[commit: POST /ok]" in await routine.create_draft()
    await routine.test_and_save()

    site.add_route("POST /orders/search", lambda _: build_status_response(500))
    failed = await routine.approve(await routine.replay())
    assert failed.reason == "unconfirmed"
    await routine.resume(failed, "happened")

    url = site.serve_page(ORDER_PAGE.format("post('/charge'); post('/mailing/list')"))
    dropped = await routine.approve(await routine.replay())
    assert dropped.reason == "unexpected_write"
    assert not site.get_requests("POST /charge") + site.get_requests("POST /mailing/list")
    await routine.resume(dropped, "abort")

    await agent.open_url(url)
    assert (await agent.click(await agent.find_ref("button", "Go"))).status == "unconfirmed"


async def test_sign_in_with_safe_methods_and_an_absent_list_endpoint_is_no_commit(agent, site):
    site.add_route("PROPFIND /files", lambda _: {})
    page = """<main id=view><h1>Sign in</h1><label>Username <input></label><label>Password <input type=password></label>
      <button onclick="signIn()">Next</button></main><script>async function signIn() {
      await fetch('/files', {method: 'PROPFIND', body: '<propfind/>'});
      await new Promise((resolve) => setTimeout(resolve));
      await post('/shares/list'); view.innerHTML = `<h1>Files</h1><a href=# onclick="form.hidden = false">Remove</a>
        <div id=form hidden><h2>Remove all</h2><label>Phrase <input></label><p class=error>Please type REMOVE</div>` }
      </script>"""
    fields = {"Username": "keeper", "Password": "plum-tree-41"}
    routine = await record_task(agent, site.serve_page(page), fields, ("Next",))
    assert 'click button "Next" [sign-in]' in await routine.create_draft()

    assert (await agent.click(await agent.find_ref("link", "Remove"))).status == "landed"


async def test_fragment_route_loads_its_data_and_a_record_number_follows_its_row(agent, site):
    row = "<tr><td><a href=#/people/{0}>{0}</a><td>{1}".format
    page = f"""<main id=view></main><script>onload = onhashchange = async () => {{
      if (location.hash == '#/people') await fetch('/slow?seconds=0.2');
      view.innerHTML = location.hash == '#/people' ? '<table><tr><th>Id<th>Name{row(7, "Ann Lee")}{row(9, "Bo Chen")}'
        : '<h1>Profile</h1>' }}</script>"""
    url = site.serve_page(page)
    routine = await RoutineClient.start_recording(agent, url)
    assert "Bo Chen" in await agent.open_url(f"{url}#/people")
    await routine.click("7", "link")
    await routine.draft_and_save(name="Ann Lee")

    assert (await routine.replay(name="Bo Chen")).status == "done"
    assert await site.evaluate("location.hash") == "#/people/9"


async def test_dropped_autosave_pauses_the_run_if_no_commit_carries_its_text(agent, site):
    page = """<h1>Desk</h1><label>Memo <input id=field></label>
      <p style="margin-top: 80px"><button onclick="post('/ok').then(() => say('Closed'))">Close day</button>"""
    routine = await record_task(agent, site.serve_page(page), {"Memo": "Order toner"}, ("Close day",))
    await routine.draft_and_save(text="Order toner")
    site.serve_page(
        f"""{page}<script>oninput = () => setTimeout(
          () => post('/memo', {{text: field.value}}).catch(() => fetch('/dropped')), 1100)</script>"""
    )

    paused = await routine.replay(text="Book a room")
    await site.wait_for_requests("GET /dropped")
    ended = await routine.approve(paused)
    await routine.resume(ended, "abort")
    assert ended.reason == "unexpected_write" and not site.get_requests("POST /memo")


def test_autosave_may_hold_only_recorded_values_inputs_and_ids():
    def build_request(**fields):
        return SentRequest(method="PUT", url="/", fields={f"body:{name}": [text] for name, text in fields.items()})

    recorded = [build_request(text="Old", state="draft", memo="71", team="4", revision=text) for text in "12"]
    matcher = ValueMatcher([Substitution("71", "85", "identifier")])

    def find_field(**fields):
        return find_unexplained_field(build_request(**fields), recorded, ["Book a room"], matcher)

    assert not find_unexplained_field(build_request(revision="7"), recorded[:1], [], matcher)
    assert find_field(text="<p>Book a room</p>", state="draft", revision="12") == find_field(text="Book a") == ""
    assert find_field(state="published") == "body:state"
    assert find_field(notify="true") == "body:notify"
    assert find_field(memo="85", team="4") == ""
    for name, text in {"price": "12", "public": "1", "team": "5", "memo": "86", "state": "level2"}.items():
        assert find_field(**{name: text}) == f"body:{name}"


def test_option_value_follows_an_input_that_its_label_mentions():
    old = FieldState(options=[("Auth | Can change group", "6")])
    new = FieldState(options=[("Sessions | Can change session", "22"), ("Auth | Can delete user", "9")])
    substitutions = list_field_substitutions([(old, new)], ValueMatcher([Substitution("group", "session")]))

    assert [pair.new for pair in substitutions if pair.old == "6"] == ["22"]


def test_caption_may_differ_in_a_list_position_but_not_in_its_total():
    def list_differences(caption):
        pair = (FieldState(name="size", caption="Rows 1-10 of 50"), FieldState(name="size", caption=caption))
        return list(compare_fields([pair], ValueMatcher([]), []))

    assert not list_differences("Rows 41-50 of 50")
    assert list_differences("Rows 1-10 of 90")
