"""Write the golden files. Run it with the Python of an installation of commit 1c239a8; see README.md."""

import asyncio
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from tests.kit import Site, start_agent
from tests.kit.command import run_surefoot
from tests.kit.routines import RoutineClient
from tests.kit.warehouse import PASSWORD, Warehouse

OUTPUT_DIRECTORY = Path(__file__).parent


async def begin_routine(agent, name, url):
    routine = await RoutineClient.start_recording(agent, url)
    routine.name = name
    return routine


async def record_routines(agent, site):
    order = await begin_routine(agent, "place-order", site.build_url("/orders/new"))
    await order.fill("User", "mira")
    await order.fill("Password", "{{secret:WAREHOUSE}}")
    await order.click("Sign in")
    await order.fill("Article", "Brass hinges")
    await order.click("Submit order")
    await order.draft_and_save(article="Brass hinges")

    delivery = await begin_routine(agent, "latest-delivery", site.build_url("/deliveries"))
    await delivery.click("Open", "link", row="7302")
    await agent.call_tool_or_fail("read", ref=await agent.find_ref("textbox", "Weight"), name="weight")
    await delivery.click("Packing list", "link")
    await delivery.create_draft()
    await delivery.edit_draft("pick", [2], "first")
    await delivery.test_and_save()

    shelf = await begin_routine(agent, "rename-shelf", site.build_url("/shelf"))
    await shelf.fill("Name", "North aisle")
    await shelf.click("Save")
    await shelf.draft_and_save(name="North aisle")
    await shelf.edit_draft("default", value="name=Spare parts")
    await shelf.test_and_save()

    for name in ("send-message", "unsaved-message"):
        chat = await begin_routine(agent, name, site.build_url("/chat"))
        await chat.fill("Message", "Truck arrived")
        await chat.click("Send")
        await chat.create_draft(text="Truck arrived")
        assert (await chat.test_draft()).status == "done"
    await agent.call_tool_or_fail("routine_save", name="send-message")
    return order, shelf


async def record_runs(agent, warehouse, order, shelf):
    """Return the id of the finished run."""
    finished = await order.replay_and_approve(article="Oak panels")

    rows = [{"name": name} for name in ("Row one", "Row two", "Row three")]
    second_row = await shelf.approve(await agent.call_tool("routine_replay", name=shelf.name, rows=rows))
    await shelf.resume(second_row, "abort")

    warehouse.drops_connection = True
    in_doubt = await order.approve(await order.replay(article="Steel rails"))
    assert in_doubt.reason == "unconfirmed", in_doubt
    await order.resume(in_doubt, "abort")
    return finished.run_id


def copy_output(home, run_id):
    for name in ("routines", "drafts", "sign-in"):
        shutil.rmtree(OUTPUT_DIRECTORY / "home" / name, ignore_errors=True)
        shutil.copytree(home / name, OUTPUT_DIRECTORY / "home" / name, ignore=shutil.ignore_patterns(".*"))
    for arguments in (
        ("export", "rename-shelf", home / "export.json"),
        ("trajectory", "save", run_id, home / "trajectory.json"),
    ):
        run_surefoot(*arguments, home=home).check_returncode()
        shutil.copy(arguments[-1], OUTPUT_DIRECTORY)
    with closing(sqlite3.connect(home / "journal.sqlite")) as journal:
        (version,) = journal.execute("pragma user_version").fetchone()
        statements = ["PRAGMA journal_mode = wal;", *journal.iterdump(), f"PRAGMA user_version = {version};\n"]
    (OUTPUT_DIRECTORY / "journal.sql").write_text("\n".join(statements).replace(str(home), "/surefoot-home"))


async def generate_files():
    with tempfile.TemporaryDirectory() as directory, Site() as site:
        home, warehouse = Path(directory).resolve(), Warehouse(site)
        async with start_agent(home, env={"SUREFOOT_SECRET_WAREHOUSE": f"{site.origin} {PASSWORD}"}) as agent:
            run_id = await record_runs(agent, warehouse, *await record_routines(agent, site))
        (home / "drafts" / "earlier-actions.json").unlink()
        copy_output(home, run_id)


if __name__ == "__main__":
    asyncio.run(generate_files())
