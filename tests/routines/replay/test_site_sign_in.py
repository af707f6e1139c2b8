"""One routine's sign-in serves every routine on its site."""

from tests.kit.account_app import PASSWORD, AccountApp
from tests.kit.command import run_surefoot


async def test_routine_signs_in_with_the_latest_steps_however_the_site_answers(start_agent, site):
    app = AccountApp(site)
    async with start_agent(env=app.build_environment()) as agent:
        await app.record_sign_in(agent)
        routine = await app.record_routine(agent)
        for response in ("redirect", 404, 401, "welcome"):
            app.signed_out_response, app.users_by_session = response, {}
            assert "signed in with the steps of" in await routine.replay_and_approve(title=f"After {response}")

        paused = await routine.replay(title="Expired at the commit")
        app.signed_out_response, app.users_by_session = 401, {}
        assert (await routine.approve(await routine.approve(paused))).status == "done"

        app.asks_for_code = True
        await app.record_sign_in(agent)
        app.users_by_session.clear()
        await routine.replay_and_approve(title="With a code")
        codes = [request.form["code"] for request in site.get_requests("POST /verify")]
        assert len(set(codes)) == len(codes) == 3
        assert not any(code in reply for code in codes for _, _, reply in agent.transcript)

        app.asks_for_code = False
        other_sign_in = await app.record_sign_in(agent, "bob")
        app.users_by_session.clear()
        post_count, question = len(app.list_sign_in_posts()), await routine.replay(title="Chosen")
        assert question.reason == "account" and '"ann"' in question and '"bob"' in question
        assert len(app.list_sign_in_posts()) == post_count
        assert "is not among those listed" in await routine.resume(question, ref="e1")
        assert (await routine.approve(await routine.resume(question, ref=other_sign_in.name))).status == "done"
        app.users_by_session.clear()
        await routine.replay_and_approve(title="Remembered")

    assert app.authors[1:] == ["ann"] * 6 + ["bob"] * 2
    assert len(app.saved) == len(set(app.saved)) == 8


async def test_wrong_password_is_tried_once_across_workers_and_runs(start_agent, site, home, tmp_path):
    app = AccountApp(site)
    async with start_agent(env=app.build_environment()) as agent:
        await app.record_sign_in(agent)
        routine = await app.record_routine(agent)
    (rows := tmp_path / "rows.csv").write_text("title\nOne\nTwo\nThree\n")
    app.password, app.users_by_session, post_count = "a-newer-password", {}, len(app.list_sign_in_posts())

    def run_routine(*options, password=PASSWORD):
        arguments = ("run", routine.name, "--yes", "--headless", *options)
        return run_surefoot(*arguments, home=home, env=app.build_environment(password))

    assert run_routine("--rows", rows, "--workers", 2).returncode == 3
    refused = run_routine("--param", "title=Later")
    assert refused.returncode == 3 and "refused the secret NOTES" in refused.stdout
    assert len(app.list_sign_in_posts()) == post_count + 1
    assert "refused the stored password" in run_surefoot("runs", home=home).stdout

    assert run_routine("--rows", rows, "--workers", 2, password=app.password).returncode == 0
    assert sorted(app.saved) == ["One", "Three", "Two"] and len(app.list_sign_in_posts()) == post_count + 2
