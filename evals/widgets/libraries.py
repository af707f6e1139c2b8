"""Builds and serves one page per library. Ground truth is the state that the library gave the page, as it posts it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aiohttp import web

from evals.apps.cache import get_or_build, install_node_modules, run_command
from evals.apps.loopback import serve_application

PAGES_DIRECTORY = Path(__file__).with_name("pages")
_REACT = {"react": "19.3.1", "react-dom": "19.3.1"}
_VUE = {"vue": "3.5.49"}
_DAYJS = {"dayjs": "1.12.1"}
PACKAGES_BY_LIBRARY = {
    "antd": {"antd": "6.7.5", **_DAYJS, **_REACT},
    "mui": {
        "@mui/material": "9.6.0",
        "@mui/x-date-pickers": "9.20.0",
        "@mui/x-data-grid": "9.19.0",
        "@emotion/react": "11.14.0",
        "@emotion/styled": "11.14.1",
        **_DAYJS,
        **_REACT,
    },
    "element": {"element-plus": "2.14.10", **_VUE},
    "aggrid": {"ag-grid-community": "37.0.0"},
    "editors": {
        "ace-builds": "1.45.2",
        "codemirror": "6.0.2",
        "monaco-editor": "0.58.0",
        "quill": "2.0.3",
    },
    "mantine": {f"@mantine/{name}": "9.9.4" for name in ("core", "dates", "hooks")} | _DAYJS | _REACT,
    "vuetify": {"vuetify": "4.4.3", **_VUE},
    "naive": {"naive-ui": "2.45.3", **_VUE},
    "rsuite": {"rsuite": "6.2.4", **_REACT},
    "carbon": {"@carbon/react": "1.123.0", **_REACT},
    "arco": {"@arco-design/web-vue": "2.59.0", **_VUE},
    "quasar": {"quasar": "2.37.0", "@quasar/extras": "2.1.0", **_VUE},
}
_PAGE = """<!doctype html><html lang=en><meta charset=utf-8><title>Shipment</title>
<meta http-equiv=Content-Security-Policy content="font-src data:; img-src data:">
<link rel=stylesheet href=page.css><div id=root></div><script src=page.js></script>"""


@dataclass
class LibraryApp:
    url: str = ""
    saved_values: list[Any] = field(default_factory=list)

    async def handle_save(self, request: web.Request) -> web.Response:
        self.saved_values.append((await request.json()).get("value"))
        return web.json_response({"message": "Saved."}, status=201)


def get_source_path(library: str) -> Path:
    return next(PAGES_DIRECTORY.glob(f"{library}.js*"))


def install_library(library: str) -> Path:
    """Return the directory of the library's bundled page, which is rebuilt when one of its sources changes."""
    packages = PACKAGES_BY_LIBRARY[library] | {"esbuild": "0.28.2"}
    modules = install_node_modules(f"widgets-{library}-modules", packages)
    source_paths = [get_source_path(library), *sorted(PAGES_DIRECTORY.glob("shared/*"))]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in source_paths)).hexdigest()

    def build(site: Path) -> None:
        run_command(
            modules / ".bin/esbuild",
            *(source_paths[0], "--bundle", "--minify", "--jsx=automatic", f"--outfile={site / 'page.js'}"),
            "--banner:js=globalThis.process={env:{}};",
            *(f"--loader:.{extension}=dataurl" for extension in ("ttf", "woff", "woff2", "svg", "png")),
            *(["--alias:vue=vue/dist/vue.esm-bundler.js"] if "vue" in packages else []),  # compiles templates
            cwd=PAGES_DIRECTORY,
            env={"NODE_PATH": str(modules)},
        )
        (site / "index.html").write_text(_PAGE)

    return get_or_build(f"widgets-{library}", f"{packages} {digest}", build)


async def _search_cities(request: web.Request) -> web.Response:
    names = ("New York", "York", "Yorktown", "São Paulo", "Zürich", "Zug", "Oslo")
    return web.json_response([name for name in names if request.query["q"].lower() in name.lower()])


@contextmanager
def start_library(library: str) -> Iterator[LibraryApp]:
    app = LibraryApp()
    application = web.Application()
    application.router.add_post("/save", app.handle_save)
    application.router.add_get("/cities", _search_cities)
    application.router.add_static("/", install_library(library))
    with serve_application(application, None) as app.url:
        yield app
