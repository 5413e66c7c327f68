"""An installed Rookery, away from its checkout: the programs, the manual and the completions."""

import gzip
import json
import re
import shutil
from pathlib import Path

import pytest

MATE_IN_ONE = "6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1"


@pytest.fixture
def flags(run):
    """By command, the flags of its --help."""
    commands = re.findall(r"^  (\w+)  ", run("rookery", "--help"), re.MULTILINE)
    assert {"analyse", "perft"} <= set(commands)
    helps = {command: run("rookery", command, "--help") for command in commands}
    return {name: re.findall(r"^  (--\S+)", text, re.MULTILINE) for name, text in helps.items()}


@pytest.fixture
def annotator_flags(run):
    found = re.findall(
        r"^  (?:-\w[^,]*, )?(--\S+)", run("rookery-annotate", "--help"), re.MULTILINE
    )
    assert "--output" in found
    return sorted(found)


def test_it_plays(run):
    script = f"uci\nsetoption name Device value cpu\nposition fen {MATE_IN_ONE}\ngo depth 3\n"
    assert run("rookery", stdin=script).endswith("bestmove a1a8\n")


def test_it_analyses(run):
    line = run("rookery", "analyse", MATE_IN_ONE, "--depth=3", "--device=cpu", "--format=jsonl")
    assert json.loads(line)["san"] == "Ra8#"


def test_it_unpacks(run, tmp_path):
    path = tmp_path / "positions.gz"
    path.write_bytes(gzip.compress(MATE_IN_ONE.encode()))
    assert "Ra8#" in run("rookery", "analyse", f"--file={path}", "--depth=3", "--device=cpu")


def test_it_annotates(run):
    pgn = run(
        "rookery-annotate", "--depth=4", "--device=cpu", "-", stdin="1. f3 e5 2. g4 Qh4# 0-1\n"
    )
    assert "[%eval #-1" in pgn


def test_it_needs_only_the_system_libraries(run, prefix):
    needed = re.findall(r"NEEDED +([a-z+]+)", run("objdump", "-p", prefix / "bin" / "rookery"))
    assert "libc" in needed
    system = {"ld", "libc", "libm", "libdl", "librt", "libpthread", "libgcc", "libstdc++"}
    assert set(needed) <= system | {"libasan", "libtsan", "libubsan"}


def manual(prefix, program):
    """The page's source, without escapes."""
    page = gzip.decompress((prefix / "share/man/man1" / f"{program}.1.gz").read_bytes()).decode()
    return re.sub(r"\\(f.|&)", "", page).replace("\\-", "-")


def test_the_manual_has_every_flag_under_its_command(prefix, flags):
    page = manual(prefix, "rookery")
    sections = re.findall(r"^\.SS (\w+)\n(.*?)(?=^\.S[SH] )", page, re.MULTILINE | re.DOTALL)
    described = {name: re.findall(r"\.TP\n(--\S+)", text) for name, text in sections}
    assert {name: [*own, "--help", "--version"] for name, own in described.items()} == flags
    assert ".TP\n--device auto|cpu|gpu|sim\nwhat does the work (default auto)\n" in page


def test_the_annotators_manual_has_its_flags(prefix, annotator_flags):
    described = re.findall(r"\.TP\n[^\n]*?(--[a-z-]+)", manual(prefix, "rookery-annotate"))
    assert sorted(described) == annotator_flags


@pytest.fixture(params=["bash", "zsh", "fish"])
def complete(request, run, prefix):
    """Gives the sorted words that a shell offers for each of some command lines."""
    shell = request.param
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")

    def offers(*lines):
        script = Path(__file__).with_name(f"complete.{shell}")
        answers = run(shell, script, prefix / "share", *lines).splitlines()
        return [sorted(answer.split()) for answer in answers]

    return offers


def test_completion_offers_every_command_and_flag(complete, flags):
    commands, *offered = complete("rookery ", *(f"rookery {name} --" for name in flags))
    assert commands == sorted(flags)
    assert offered == [sorted(own) for own in flags.values()]


def test_completion_offers_values(complete, tmp_path):
    (tmp_path / "new.nnue").touch()
    assert complete(
        "rookery bench --device ",
        "rookery bench --threads 2 --device s",
        "rookery bench --eval-file n",
        "rookery bench --depth ",
        "rookery perft --divide --sta",
    ) == [["auto", "cpu", "gpu", "sim"], ["sim"], ["new.nnue"], [], ["--stats"]]


def test_completion_of_the_annotator(complete, annotator_flags, tmp_path):
    (tmp_path / "games.pgn").touch()
    assert complete(
        "rookery-annotate --", "rookery-annotate --device ", "rookery-annotate --depth 3 g"
    ) == [annotator_flags, ["auto", "cpu", "gpu", "sim"], ["games.pgn"]]
