"""Three forms built from real widget libraries. Ground truth is what each submit posted to the server.

Each form needs a `name`. The server refuses one that is empty or `Taken` with a 422, whose reason the form shows.
"""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from aiohttp import web

from evals.apps.cache import get_or_build, install_node_modules, run_command
from evals.apps.loopback import serve_application

FormName = Literal["react", "vue", "shoelace"]

PAGES_DIRECTORY = Path(__file__).with_name("pages")
PACKAGES = {
    "@emotion/react": "11.14.0",
    "@emotion/styled": "11.14.1",
    "@mui/material": "9.6.0",
    "@shoelace-style/shoelace": "2.20.1",
    "element-plus": "2.14.10",
    "esbuild": "0.28.2",
    "react": "19.3.1",
    "react-datepicker": "9.1.0",
    "react-dom": "19.3.1",
    "react-imask": "7.6.1",
    "react-select": "5.10.2",
    "vue": "3.5.49",
}
ESBUILD_ARGUMENTS = (
    *("react.jsx", "vue.js", "shoelace.js", "--bundle", "--minify", "--jsx=automatic"),
    "--alias:vue=vue/dist/vue.esm-bundler.js",  # the build that compiles the template in vue.html
)


@dataclass(frozen=True)
class Submission:
    form: str
    values: dict[str, Any]
    is_accepted: bool


@dataclass
class FormsApp:
    url: str = ""
    posts: list[Submission] = field(default_factory=list)

    @property
    def entry_url(self) -> str:
        return self.get_page_url("react")

    def get_page_url(self, form: FormName) -> str:
        return f"{self.url}/{form}.html"

    def read_submissions(self, form: FormName) -> list[dict[str, Any]]:
        """Return the values of each accepted submission of `form`, oldest first."""
        return [post.values for post in self.posts if post.form == form and post.is_accepted]

    async def handle_submit(self, request: web.Request) -> web.Response:
        values = await request.json()
        error = {"": "Name is required.", "Taken": "That name is already taken."}.get(values.get("name", ""))
        self.posts.append(Submission(request.match_info["form"], values, is_accepted=error is None))
        if error:
            return web.json_response({"error": error}, status=422)
        return web.json_response({"message": f"Saved {values['name']}."}, status=201)


def install_app() -> Path:
    """Return the directory of bundled pages, which is rebuilt when a source file changes."""
    modules = install_node_modules("form-libraries", PACKAGES)
    sources = b"".join(path.read_bytes() for path in sorted(PAGES_DIRECTORY.iterdir()))

    def build(site: Path) -> None:
        run_command(
            modules / ".bin/esbuild",
            *ESBUILD_ARGUMENTS,
            f"--outdir={site}",
            cwd=PAGES_DIRECTORY,
            env={"NODE_PATH": str(modules)},
        )
        for page in PAGES_DIRECTORY.glob("*.html"):
            shutil.copy(page, site)

    return get_or_build("forms", f"{PACKAGES} {ESBUILD_ARGUMENTS} {hashlib.sha256(sources).hexdigest()}", build)


@contextmanager
def start_app(port: int | None = None) -> Iterator[FormsApp]:
    forms = FormsApp()
    application = web.Application()
    application.router.add_post("/api/{form}", forms.handle_submit)
    application.router.add_static("/", install_app())
    with serve_application(application, port) as forms.url:
        yield forms
