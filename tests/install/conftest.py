import os
import subprocess
import sys
from pathlib import Path

import pytest

DEFAULT_PROGRAM = Path(__file__).resolve().parents[2] / "build" / "rookery"


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """ROOKERY_PREFIX, such as an unpacked package, or else the build of ROOKERY, installed."""
    if "ROOKERY_PREFIX" in os.environ:
        return Path(os.environ["ROOKERY_PREFIX"]).resolve()
    folder = tmp_path_factory.mktemp("an odd prefix")
    build = Path(os.environ.get("ROOKERY", DEFAULT_PROGRAM)).parent
    subprocess.run(["cmake", "--install", build, "--prefix", folder / "first"], check=True)
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def run(prefix, tmp_path):
    """Runs a command in an empty folder, with the installed programs first on the path."""
    python_with_chess = Path(sys.executable).parent
    path = f"{prefix}/bin:{python_with_chess}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "XDG_CONFIG_HOME": str(tmp_path / ".config")}

    def output_of(*command, stdin=""):
        return subprocess.run(
            command,
            input=stdin,
            env=environment,
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            text=True,
            timeout=120,
            check=True,
        ).stdout

    return output_of
