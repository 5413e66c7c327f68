"""What pip installs, in an environment of its own and away from the checkout."""

import json
import os
import re
import subprocess
import sys
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MATE_IN_ONE = "6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1"
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]

pytestmark = pytest.mark.skipif(
    "ROOKERY_PREFIX" in os.environ,
    reason="the wheel is a build of its own",
)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Unoptimised and without CUDA, since those take minutes."""
    folder = tmp_path_factory.mktemp("wheel")
    settings = ["ROOKERY_CUDA=OFF", "CMAKE_C_FLAGS_RELEASE=-Dalways_inline=unused"]
    flags = [f"--config-settings=cmake.define.{setting}" for setting in settings]
    subprocess.run(
        [*PIP, "wheel", "--no-deps", "--no-build-isolation", *flags, "-w", folder, ROOT], check=True
    )
    (path,) = folder.iterdir()
    return path


@pytest.fixture(scope="module")
def run(wheel, tmp_path_factory):
    """Runs a command where nothing is installed but the wheel, python-chess and tqdm."""
    folder = tmp_path_factory.mktemp("an odd environment")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    python = folder / "bin" / "python"
    subprocess.run([*PIP, "--python", python, "install", "--no-deps", wheel], check=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for name in ("chess", "tqdm"):
        (packages / name).symlink_to(distribution(name).locate_file(name))

    def output_of(program, *arguments, stdin=""):
        command = [folder / "bin" / program, *arguments]
        return subprocess.check_output(
            command, input=stdin, env={"PATH": ""}, cwd=folder, text=True, timeout=120
        )

    return output_of


def test_it_holds_one_module_and_needs_little(wheel):
    with zipfile.ZipFile(wheel) as archive:
        module, metadata = sorted({name.split("/")[0] for name in archive.namelist()})
        lines = archive.read(f"{metadata}/METADATA").decode().splitlines()
    assert module == "rookery"
    needs = [line for line in lines if line.startswith("Requires-Dist") and "extra" not in line]
    assert [re.split("[ ;>]", line)[1] for line in needs] == ["backports.zstd", "chess", "tqdm"]
    assert "-py3-none-linux" in wheel.name


def test_the_commands_work(run, wheel):
    assert wheel.name.split("-")[1] in run("rookery", "--version")
    line = run("rookery", "analyse", MATE_IN_ONE, "--depth=2", "--format=jsonl")
    assert json.loads(line)["san"] == "Ra8#"
    pgn = run("rookery-annotate", "--depth=2", "--html=r.html", "-", stdin="1. f3 e5 2. g4 Qh4#")
    assert "[%eval #-1" in pgn


def test_the_module_works(run):
    script = f"""
import chess.engine, pathlib, rookery
print(next(rookery.analyse(["{MATE_IN_ONE}"], depth=2)).san)
with chess.engine.SimpleEngine.popen_uci(rookery.engine_path()) as engine:
    print(engine.play(chess.Board("{MATE_IN_ONE}"), chess.engine.Limit(depth=2)).move)
pathlib.Path("game.pgn").write_text("1. e4 *")
print(next(rookery.review("game.pgn", settings=rookery.Settings(depth=2)))["moves"][0]["san"])
"""
    assert run("python", "-c", script).split() == ["Ra8#", "a1a8", "e4"]
