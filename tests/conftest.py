"""Fixtures for all tests: a site, an agent, a home directory and a virtual screen."""

from functools import partial

import pytest

pytest.register_assert_rewrite("tests.kit")

from tests import kit  # noqa: E402
from tests.kit.agent import STATE_KEY  # noqa: E402
from tests.kit.batch_apps import TicketsApp  # noqa: E402
from tests.kit.screen import start_virtual_screen  # noqa: E402
from tests.kit.shared_agent import SharedAgent  # noqa: E402

TAB_REUSING_MODULES = ("tests.routines.replay.", "tests.actions.")
"""Most tests are in these. A new tab for each would cost a renderer process. The tests of dynamic imports depend on
the timing of a page's first load, and get one."""


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Keep code in this process from creating the user's key file, and let each Playwright driver start faster."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUREFOOT_STATE_KEY", STATE_KEY)
        patch.setenv("NODE_COMPILE_CACHE", str(tmp_path_factory.mktemp("node")))
        yield


@pytest.fixture
def site():
    with kit.Site() as site:
        yield site


@pytest.fixture(scope="session")
def upload_directory(tmp_path_factory):
    """The directory from which `agent` may upload."""
    return tmp_path_factory.mktemp("files")


@pytest.fixture(scope="session")
async def shared_agent(tmp_path_factory, upload_directory):
    shared = SharedAgent(partial(kit.start_agent, tmp_path_factory.mktemp("home"), args=["--files", upload_directory]))
    yield shared
    await shared.stop()


@pytest.fixture(scope="session")
def blank_url():
    with kit.Site() as site:
        yield site.serve_page("<title>Blank</title>")


@pytest.fixture
async def agent(shared_agent, blank_url, request):
    """An agent with one blank tab. Its server is shared: cookies, routines and the journal persist between tests.

    The tests in TAB_REUSING_MODULES keep the previous test's tab, and with it that tab's history.
    """
    reuses_tab = request.module.__name__.startswith(TAB_REUSING_MODULES) and "dynamic_imports" not in request.path.name
    agent = await shared_agent.get_agent()
    if shared_agent.has_used_tab and not reuses_tab:
        await shared_agent.reset()
    log_offset = len(agent.log)
    yield agent
    for tool, arguments, reply in agent.transcript:
        print(f"> {tool} {str(arguments)[:300]} ({reply.seconds:.2f} s)\n{reply.text[:2000]}")
    print(agent.log[log_offset:][-3000:])
    await shared_agent.reset(blank_url if reuses_tab else None)


@pytest.fixture
def home(tmp_path):
    """SUREFOOT_HOME for the servers that this test starts."""
    return tmp_path / "home"


@pytest.fixture
def start_agent(home):
    """`kit.start_agent` with this test's `home`. Use it with `async with` to run a server that is not shared."""
    return partial(kit.start_agent, home=home)


@pytest.fixture
def screen():
    with start_virtual_screen() as screen:
        yield screen


@pytest.fixture(scope="module")
async def recorded_tickets_app(shared_agent):
    """A tickets app whose routine is recorded once per module."""
    with kit.Site() as site:
        await (tickets_app := TicketsApp(site)).record_routine(await shared_agent.get_agent())
        await shared_agent.reset()
        yield tickets_app


@pytest.fixture
def tickets_app(recorded_tickets_app, home):
    """The tickets app, with its routine installed in `home`."""
    return recorded_tickets_app.install_routine(home)
