"""The two apps, each behind a proxy: its sign-in, its daily job, and its ground truth."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import httpx2
import pyotp

from evals.apps import django, gitea
from evals.apps.proxy import Proxy, start_proxy
from evals.drift.task import TaskAction
from evals.jobs.job import click, fill, open_path

GITEA_CONFIG = "[server]\nPUBLIC_URL_DETECTION = auto\n[session]\nPROVIDER = db\n"
REPOSITORY = f"/{gitea.USERNAME}/journal"


@dataclass(kw_only=True)
class Site:
    name: str
    proxy: Proxy
    secrets: Mapping[str, str]
    sign_in_actions: Sequence[TaskAction]
    job_actions: Sequence[TaskAction]
    """They have the parameter `title`, and are recorded while signed in."""
    read_titles: Callable[[], list[str]]
    expire_sessions: Callable[[], object]
    upgrade_app: Callable[[], None] | None = None


def start_django(stack: ExitStack) -> Site:
    """The upgrade is from 3.2 to 5.2, with a theme that renames the Save button. It ends every session."""
    apps = [stack.enter_context(django.start_app("oldest"))]
    proxy = stack.enter_context(start_proxy(apps[0].url))

    def upgrade_app() -> None:
        apps.append(app := stack.enter_context(django.start_app("newest")))
        source = app.read_template("admin/submit_line.html")
        app.override_template("admin/submit_line.html", source.replace("{% translate 'Save' %}", "Save group"))
        proxy.set_upstream(app.url)

    return Site(
        name="django",
        proxy=proxy,
        secrets={"DJANGO_PASSWORD": django.PASSWORD},
        sign_in_actions=[
            open_path("/admin/"),
            fill("textbox", "Username:", django.USERNAME),
            fill("textbox", "Password:", "{{{{secret:DJANGO_PASSWORD}}}}"),
            click("button", "Log in"),
        ],
        job_actions=[
            open_path("/admin/auth/group/add/"),
            fill("textbox", "Name:", "{title}"),
            click("button", "Save( group)?"),
        ],
        read_titles=lambda: [name for app in apps for _, name in app.read_admin_log()],
        expire_sessions=lambda: apps[-1].execute_sql("delete from django_session"),
        upgrade_app=upgrade_app,
    )


def start_gitea(stack: ExitStack) -> Site:
    """The account has a second factor, and the repository is private, so it is a 404 page without a session."""
    app = stack.enter_context(gitea.start_app(extra_config=GITEA_CONFIG))
    app.call_api("POST", "user/repos", name="journal", private=True, auto_init=True)
    return Site(
        name="gitea",
        proxy=stack.enter_context(start_proxy(app.url)),
        secrets={"GITEA_PASSWORD": app.password, "GITEA_CODE": _enroll_second_factor(app)},
        sign_in_actions=[
            open_path("/user/login"),
            fill("textbox", "Username.*", app.username),
            fill("textbox", "Password.*", "{{{{secret:GITEA_PASSWORD}}}}"),
            click("button", "Sign In"),
            fill("textbox", "Passcode.*", "{{{{totp:GITEA_CODE}}}}"),
            click("button", "Verify"),
        ],
        job_actions=[
            open_path(f"{REPOSITORY}/issues"),
            click("link", "New Issue"),
            fill("textbox", "Title", "{title}"),
            click("button", "Create Issue"),
        ],
        read_titles=lambda: [title for (title,) in app.execute_sql("select name from issue")],
        expire_sessions=lambda: app.execute_sql("delete from session"),
    )


def _enroll_second_factor(app: gitea.Gitea) -> str:
    """Return the TOTP seed."""
    with httpx2.Client(base_url=app.url, trust_env=False, follow_redirects=True) as client:
        client.post("/user/login", data={"user_name": app.username, "password": app.password})
        path = "/user/settings/security/two_factor/enroll"
        page = client.get(path).text
        [seed], [token, *_] = (
            set(re.findall(r"\b[A-Z2-7]{64}\b", page)),
            re.findall(r'name="_csrf" value="(.+?)"', page),
        )
        client.post(path, data={"_csrf": token, "passcode": pyotp.TOTP(seed).now()}).raise_for_status()
    return str(seed)
