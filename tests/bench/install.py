"""Installs xcsh and its peers under the work folder, leaving the project as it is."""

import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
PI = "@earendil-works/pi-coding-agent@1.11"
FAST_RESUME = "fast-resume==2.14.*"


def run(*argv):
    subprocess.run(argv, check=True, stdout=sys.stderr)


def pip(venv, *args):
    if not (venv / "bin/pip").exists():
        run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "--quiet", "--disable-pip-version-check", *args)


def xcsh(work):
    venv, source = work / "xcsh-venv", work / "xcsh-source"
    shutil.rmtree(source, ignore_errors=True)
    # Built from a copy, because a build leaves folders behind in its source tree.
    unwanted = shutil.ignore_patterns(".*", "build", "dist", "tests", "*.egg-info", "__pycache__", work.name)
    shutil.copytree(PROJECT, source, ignore=unwanted)
    pip(venv, "wheel", "--no-deps", "--wheel-dir", source / "dist", source)
    (wheel,) = (source / "dist").glob("*.whl")
    pip(venv, "install", "--compile", "--force-reinstall", wheel)
    return venv / "bin/xcsh"


def pi(work):
    program = work / "pi/node_modules/.bin/pi"
    if not program.exists():
        run("npm", "install", "--silent", "--prefix", work / "pi", PI)
    return program


def fr(work):
    program = work / "fr-venv/bin/fr"
    if not program.exists():
        pip(work / "fr-venv", "install", FAST_RESUME)
    return program
