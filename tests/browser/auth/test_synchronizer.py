"""Sign-in state in web storage, across processes and restarts."""

from surefoot.core.settings import Settings
from surefoot.core.storage.auth_state import AuthStateStore, ItemKey
from tests.kit import build_html_response

DATABASE_SCRIPT = """<script>
const awaitRequest = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result));
async function openStore() {
  const request = indexedDB.open("portal", 3);
  request.onupgradeneeded = () => request.result.createObjectStore("kv", {keyPath: "id"}).createIndex("byAge", "age");
  const database = await awaitRequest(request);
  return database.transaction("kv", "readwrite").objectStore("kv");
}
const putRecord = async (record) => awaitRequest((await openStore()).put(record));
async function readState() {
  const records = await awaitRequest((await openStore()).getAll());
  const describe = ({id, age, bytes}) => [id, age?.getTime(), bytes && [...bytes]].join(" ").trim();
  return [...Object.entries(localStorage).map((pair) => pair.join("=")).sort(), ...records.map(describe)];
}
</script>"""
PORTAL_PAGE = f"""{DATABASE_SCRIPT}<h1>Portal</h1><p id=gate><input type=password aria-label=Passphrase>
<button onclick="localStorage.p = 'm7'; localStorage.recent = '[]';
  putRecord({{id: 1, age: new Date(5), bytes: Uint8Array.of(8, 9)}}).then(() => (gate.remove(), say('Hi')))">Go</button>
<p><button onclick="localStorage.goods = 'nails'; putRecord({{id: 2}}).then(() => say('Added'))">Add</button>
<button onclick="localStorage.clear(); openStore().then((store) => awaitRequest(store.clear())).then(() => say('Out'))"
  >Leave</button>"""
SIGNED_IN_STATE = ["p=m7", "1 5 8,9"]


async def read_state(agent, site, path):
    script = "<script>readState().then((state) => (window.state = state, say('Loaded')))</script>"
    await agent.open_url(site.serve_page(f"{DATABASE_SCRIPT}<h1>State</h1>{script}", path=path))
    await agent.act("wait", value="Loaded")
    return await site.evaluate("state", path=path)


async def sign_in(agent, site):
    page = await agent.open_url(site.serve_page(PORTAL_PAGE, path="/portal"))
    await agent.fill({page.find_ref("textbox", "Passphrase"): "lime-tree-88"})
    assert (await agent.click(page.find_ref("button", "Go"), expect="Hi")).status == "landed"
    return page


async def test_sign_in_and_sign_out_propagate_and_application_state_does_not(start_agent, site):
    async with start_agent(args=["--allow-site", site.origin]) as running_agent:
        assert await read_state(running_agent, site, "/before") == []
        async with start_agent() as other_agent:
            page = await sign_in(other_agent, site)
            await other_agent.click(page.find_ref("button", "Add"), expect="Added")

        assert await read_state(running_agent, site, "/signed-in") == SIGNED_IN_STATE
        assert (await running_agent.list_tab_ids(), site.get_requests("/")) == (["t1"], [])

        async with start_agent() as restarted_agent:
            assert await read_state(restarted_agent, site, "/restarted") == SIGNED_IN_STATE
            page = await restarted_agent.open_url(site.build_url("/portal"))
            await restarted_agent.click(page.find_ref("button", "Leave"), expect="Out")

        assert await read_state(running_agent, site, "/signed-out") == []


async def test_token_is_saved_when_sent_in_header_or_stored_before_redirect(start_agent, site):
    site.serve_page(
        """<script>localStorage.q = 'member-7'; localStorage.theme = 'dark'</script><h1>App</h1>
        <button onclick="fetch('/ok', {headers: {Authorization: 'Bearer ' + localStorage.q}}).then(() => say('Hi'))"
        >Refresh</button>""",
        path="/app",
    )
    site.serve_page(
        f"""{DATABASE_SCRIPT}<script>putRecord({{id: 4}}).then(() => {{
          localStorage.r = 'short'; location = '{{other}}/thanks' }})</script>""",
        path="/callback",
    )
    async with start_agent() as agent:
        page = await agent.open_url(site.build_url("/app"))
        await agent.click(page.find_ref("button", "Refresh"), expect="Hi")
        await agent.open_url(site.build_url("/callback?code=1"))
        await agent.act("wait", value="Thank you")

    async with start_agent() as restarted_agent:
        assert await read_state(restarted_agent, site, "/state") == ["q=member-7", "r=short", "4"]


async def test_unreadable_state_is_reported_once_and_not_overwritten(start_agent, site, home):
    store = AuthStateStore(Settings(home=home, state_key="another key"))
    store.save_changes({(key := ItemKey("local_storage", site.origin, "token")): "value"})
    original = store.get_path(key).read_bytes()
    site.add_route("/", lambda _: build_html_response("<h1>Home</h1>", cookies={"visitor": "1"}))

    async with start_agent() as agent:
        replies = [await agent.open_url(site.build_url()) for _ in range(2)]
        assert ["a key other than SUREFOOT_STATE_KEY" in reply for reply in replies] == [True, False]
        assert "127.0.0.1.json cannot be read" in agent.log

    assert store.get_path(key).read_bytes() == original
