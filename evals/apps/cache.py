"""Installations that are built once and cached outside the repository."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

CACHE_ROOT = user_cache_path("surefoot-evals")


def get_or_build(name: str, cache_key: str, build: Callable[[Path], None]) -> Path:
    """Return the directory that `build` fills. It is rebuilt if `cache_key` changed or a build was interrupted."""
    CACHE_ROOT.mkdir(parents=True, exist_ok=True)
    directory = CACHE_ROOT / name
    stamp_file = directory / ".recipe"
    with FileLock(CACHE_ROOT / f"{name}.lock"):
        if not stamp_file.exists() or stamp_file.read_text() != cache_key:
            print(f"Installing {name} into {CACHE_ROOT}", file=sys.stderr)
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            build(directory)
            stamp_file.write_text(cache_key)
    return directory


def run_command(*command: str | Path, cwd: Path, env: Mapping[str, str] | None = None) -> None:
    """Run a setup command. Its output is shown only if it fails."""
    result = subprocess.run(
        command, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, text=True, check=False
    )
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")


def install_python_env(package: str, version: str, *options: str) -> Path:
    """Return a virtual environment with one release of `package`. `options` are passed to `uv pip install`."""

    def build(directory: Path) -> None:
        # The oldest releases import modules that Python 3.12 and 3.13 removed.
        run_command("uv", "venv", "--python", "3.11", "--allow-existing", directory, cwd=directory)
        run_command(
            "uv",
            "pip",
            "install",
            "-p",
            directory,
            "--compile-bytecode",
            f"{package}=={version}",
            *options,
            cwd=directory,
        )

    return get_or_build(f"{package}-{version}", " ".join((version, *options)), build)


def install_node_modules(name: str, packages: Mapping[str, str]) -> Path:
    """Return a `node_modules` directory with the npm `packages`, given as versions by name."""
    manifest = json.dumps({"private": True, "engines": {"node": ">=26"}, "dependencies": dict(packages)}, indent=2)

    def build(directory: Path) -> None:
        (directory / "package.json").write_text(manifest)
        run_command(
            *("npm", "install", "--engine-strict", "--no-audit", "--no-fund", "--no-update-notifier"),
            cwd=directory,
            env={"IBM_TELEMETRY_DISABLED": "true", "DO_NOT_TRACK": "1"},  # for the packages' install scripts
        )

    return get_or_build(name, manifest, build) / "node_modules"
