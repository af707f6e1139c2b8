"""Counts the calls and characters that each contender needs for ten jobs on Django and Gitea.

A script plays an agent that knows each job, makes no mistake, and looks at every page that it reaches. Surefoot
is told which action is a job's last, and then summarizes the resulting page.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evals.apps import django, gitea
from evals.bench import contenders
from evals.bench.contenders import CONTENDER_TYPES, Contender, Field
from evals.bench.timing import print_comparison

type Screen = tuple[Sequence[Field], str, str]
"""The fields to fill, and the role and name of what to click."""


@dataclass(frozen=True)
class ManualJob:
    url: str
    screens: Sequence[Screen]
    is_stored: Callable[[], object]


def build_screen(button: str, role: str = "button", **values: str) -> Screen:
    return [("textbox", name, value) for name, value in values.items()], role, button


def list_django_jobs(app: django.Django, word: str) -> list[ManualJob]:
    def has_logged(action: str, name: str) -> Callable[[], bool]:
        return lambda: (action, name) in app.read_admin_log()

    groups_url, group, user = f"{app.entry_url}auth/group/", f"{word} crew", word.lower()
    passwords = dict.fromkeys(("Password:", "Password confirmation:"), "tall-green-window-7")
    profile = {"First name:": word, "Last name:": "Berg", "Email address:": f"{user}@example.test"}
    deletion = [build_screen(group, "link"), build_screen("Delete", "link"), build_screen("Yes, I\u2019m sure")]
    return [
        ManualJob(f"{groups_url}add/", [build_screen("Save", **{"Name:": word})], has_logged("add", word)),
        ManualJob(
            groups_url,
            [build_screen(word, "link"), build_screen("Save", **{"Name:": group})],
            has_logged("change", group),
        ),
        ManualJob(groups_url, deletion, has_logged("delete", group)),
        ManualJob(
            f"{app.entry_url}auth/user/add/",
            [build_screen("Save", **{"Username:": user}, **passwords)],
            has_logged("add", user),
        ),
        ManualJob(
            f"{app.entry_url}auth/user/",
            [build_screen(user, "link"), build_screen("Save", **profile)],
            has_logged("change", user),
        ),
    ]


def list_gitea_jobs(app: gitea.Gitea, word: str) -> list[ManualJob]:
    def has_row(table: str, column: str, value: str) -> Callable[[], object]:
        return lambda: app.execute_sql(f"select 1 from {table} where {column} = ?", value)

    url, text = f"{app.url}/{app.username}/{word}", f"Notes of {word}"
    return [
        ManualJob(
            f"{app.url}/repo/create",
            [build_screen("Create Repository", **{"Repository Name": word}, Description=text)],
            has_row("repository", "description", text),
        ),
        ManualJob(
            f"{url}/issues/new",
            [build_screen("Create Issue", Title=word, **{"Leave a comment": text})],
            has_row("issue", "content", text),
        ),
        ManualJob(
            f"{url}/projects/new", [build_screen("Create Project", Title=word)], has_row("project", "title", word)
        ),
        ManualJob(
            f"{url}/milestones/new", [build_screen("Create Milestone", Title=word)], has_row("milestone", "name", word)
        ),
        ManualJob(
            f"{app.url}/org/create",
            [build_screen("Create Organization", **{"Organization Name": f"{word}-team"})],
            has_row("user", "name", f"{word}-team"),
        ),
    ]


async def perform_job(contender: Contender, job: ManualJob) -> None:
    await contender.open_url(job.url)
    for number, (fields, role, name) in enumerate(job.screens, 1):
        await contender.load_refs()
        for element_role, element_name, *_ in (*fields, (role, name)):
            await contender.reveal_element(element_role, element_name)
        await contender.submit_form(fields, contender.find_ref(role, name), is_last=number == len(job.screens))
    await contender.load_refs()
    assert job.is_stored(), f"{contender.name} did not finish {job.url}: {contender.last_reply[:1000]}"


async def measure_manual_jobs(_: str) -> None:
    call_counts, character_counts = {}, {}
    with django.start_app() as django_app, gitea.start_app() as gitea_app:
        django_account = {"Username:": django_app.username, "Password:": django_app.password}
        gitea_account = {"Username or Email Address": gitea_app.username, "Password": gitea_app.password}
        for contender_type, word in zip(CONTENDER_TYPES, ("Alder", "Birch", "Cedar", "Hazel"), strict=True):
            async with contenders.start_contender(contender_type) as contender:
                for url, screen in (
                    (django_app.entry_url, build_screen("Log in", **django_account)),
                    (gitea_app.entry_url, build_screen("Sign In", **gitea_account)),
                ):
                    await perform_job(contender, ManualJob(url, [screen], lambda: True))
                contender.call_count = contender.reply_character_count = 0
                for job in (*list_django_jobs(django_app, word), *list_gitea_jobs(gitea_app, word)):
                    await perform_job(contender, job)
                call_counts[contender.name] = [float(contender.call_count)]
                character_counts[contender.name] = [float(contender.reply_character_count)]
    print_comparison("calls for ten jobs by hand", call_counts, 0.5, unit="calls")
    print_comparison("characters for them", character_counts, 0.5, unit="characters")
