"""`surefoot bundle`: packages this installation as an MCPB file that Claude Desktop installs."""

import io
import json
import zipfile
from pathlib import Path
from typing import Annotated
lazy from importlib.metadata import metadata

import typer

import surefoot
from surefoot.cli.bundle_entry import OWN_CHROME_VARIABLE
from surefoot.core.errors import SurefootError
from surefoot.core.storage.atomic_write import write_atomically

app = typer.Typer()

_ENTRY_POINT = "main.py"
_USER_CONFIG = {
    "upload_directories": {
        "type": "directory",
        "title": "Upload directories",
        "description": "The agent may upload files from these directories, and from no other.",
        "multiple": True,
        "default": [],
    },
    "allowed_sites": {
        "type": "string",
        "title": "Allowed sites",
        "description": "Origins with commas between them, such as https://shop.example. Empty allows every site.",
        "default": "",
    },
    "headless": {
        "type": "boolean",
        "title": "Headless: hide the browser window",
        "description": "A window still opens when you are asked to sign in.",
        "default": False,
    },
    "own_chrome": {
        "type": "boolean",
        "title": "Use my own Chrome",
        "description": "Work in a new window of your running Chrome, with its sign-ins and extensions. "
        "First switch on remote debugging at chrome://inspect/#remote-debugging.",
        "default": False,
    },
}
_MCP_CONFIG = {
    "command": "uv",
    # A list of directories can be passed only as arguments.
    "args": ["run", "--directory", "${__dirname}", _ENTRY_POINT, "${user_config.upload_directories}"],
    "env": {
        "SUREFOOT_ALLOW_SITES": "${user_config.allowed_sites}",
        "SUREFOOT_HEADLESS": "${user_config.headless}",
        OWN_CHROME_VARIABLE: "${user_config.own_chrome}",
    },
}


@app.command()
def bundle(file: Annotated[Path, typer.Argument(help="Where to write it.")] = Path("surefoot.mcpb")) -> None:
    """Build an MCPB bundle for Claude Desktop."""
    if file.suffix != ".mcpb" or not file.parent.is_dir():
        raise SurefootError(f"Bundle path {file} is invalid. Pass a name that ends in .mcpb, in an existing directory.")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(_collect_bundle_files().items()):
            member = zipfile.ZipInfo(name)  # no timestamp, so that the build is reproducible
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    write_atomically(file, buffer.getvalue())
    file.chmod(0o644)
    print(f"Wrote {file}. Open it with Claude Desktop to install Surefoot.")


def _collect_bundle_files() -> dict[str, str | bytes]:
    """Return the bundle's files by name.

    Dependencies are declared and not included: some are compiled, so the client installs them with uv.
    """
    package_metadata = metadata("surefoot")
    dependencies = [line for line in package_metadata.get_all("Requires-Dist", []) if "extra ==" not in line]
    project = {
        "name": "surefoot-bundle",
        "version": package_metadata["Version"],
        "requires-python": package_metadata["Requires-Python"],
        "dependencies": dependencies,
    }
    manifest = {
        "manifest_version": "0.4",
        "name": "surefoot",
        "display_name": "Surefoot",
        "version": package_metadata["Version"],
        "description": package_metadata["Summary"],
        "author": {"name": "Surefoot"},
        "server": {"type": "uv", "entry_point": _ENTRY_POINT, "mcp_config": _MCP_CONFIG},
        "user_config": _USER_CONFIG,
        "tools_generated": True,
        "prompts_generated": True,
        "compatibility": {"platforms": ["darwin", "win32", "linux"]},
    }
    package_directory = Path(surefoot.__file__).parent
    sources = (path for path in package_directory.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {
        "manifest.json": json.dumps(manifest, indent=2),
        "pyproject.toml": "[project]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in project.items()),
        _ENTRY_POINT: "from surefoot.cli.bundle_entry import start_server\n\nstart_server()\n",
        **{path.relative_to(package_directory.parent).as_posix(): path.read_bytes() for path in sources},
    }
