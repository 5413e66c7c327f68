"""Which machines get a GPU build. The driver, the compilers and the installers are mocks."""

import shutil
import subprocess

import pytest

from tool_support import TOOLS

BANNER = "| NVIDIA-SMI 580.65 Driver Version: 580.65 CUDA Version: 13.0 |"
NEW_BANNER = "| NVIDIA-SMI 610.43 KMD Version: 610.43 CUDA UMD Version: 13.3 |"
OLD_BANNER = BANNER.replace("13.0", "12.4")
UTILITIES = "sh sed tr awk head tail sort grep mktemp rm dirname cmp cp ln mkdir"


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def write_nvcc(path, version, works=True):
    compiling = "true" if works else "echo 'math_functions.h: error: rsqrt' >&2; false"
    describing = f"echo 'Cuda compilation tools, release {version}, V{version}.1'"
    write_script(path, f'if [ "$1" = --version ]; then {describing}; else {compiling}; fi')


class Machine:
    """A clone with nothing but the set-up scripts, and a PATH of its own."""

    def __init__(self, root):
        self.root, self.bin, self.wheel = root, root / "bin", root / "wheel"
        (root / "tools").mkdir()
        for name in ("setup.sh", "find_nvcc.sh", "cuda-requirements.txt"):
            shutil.copy(TOOLS / name, root / "tools")
        write_script(self.bin / "dpkg-query", "echo install ok installed")
        for name in UTILITIES.split():
            (self.bin / name).symlink_to(shutil.which(name))
        write_nvcc(self.wheel / "nvidia/cu13/bin/nvcc", "13.2")
        write_script(self.wheel / "nvidia/cu13/lib/libcudart.so.13", "")
        write_script(root / ".venv/bin/pip", 'echo "$@" >> pip.log; cp -r wheel .venv/cuda-wheels')

    def add_driver(self, banner, capability="8.6"):
        script = f"if [ $# = 0 ]; then echo '{banner}'; else echo '{capability}'; fi"
        write_script(self.bin / "nvidia-smi", script)

    def run(self, name, *arguments):
        environment = {"PATH": str(self.bin), "CUDA_HOME": str(self.root / "cuda")}
        command = [self.root / "tools" / name, *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def set_up(self):
        """Returns what set-up said, and the compiler that the build then gets, or None."""
        done, found = self.run("setup.sh"), self.run("find_nvcc.sh")
        assert done.returncode == 0, done.stderr
        compiler = found.stdout.strip().removeprefix(f"{self.root}/")
        return done.stderr.splitlines(), None if found.returncode else compiler


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("banner", [BANNER, NEW_BANNER, "a layout yet to come"])
@pytest.mark.parametrize("nvcc", [None, ("11.5", True), ("13.0", False)])
def test_a_usable_card_gets_the_wheels_unless_it_has_a_compiler(machine, banner, nvcc):
    machine.add_driver(banner)
    if nvcc:
        write_nvcc(machine.bin / "nvcc", *nvcc)
    assert machine.set_up() == ([], ".venv/cuda/bin/nvcc")
    machine.run("setup.sh", "--cuda")
    assert len((machine.root / "pip.log").read_text().splitlines()) == 1


def test_the_toolkit_that_suits_the_driver_is_found_behind_others(machine):
    machine.add_driver(OLD_BANNER, "6.1\n8.9")
    for folder, version in (("bin", "11.8"), ("cuda/bin", "13.0"), ("cuda-12.4/bin", "12.4")):
        write_nvcc(machine.root / folder / "nvcc", version)
    assert machine.set_up() == ([], "cuda-12.4/bin/nvcc")
    assert not (machine.root / "pip.log").exists()


@pytest.mark.parametrize(
    ("driver", "nvcc", "reason"),
    [
        (None, None, "there is no NVIDIA driver"),
        (None, ("13.0", False), "error: rsqrt"),
        ((BANNER, "6.1"), ("13.0", True), "older than Turing"),
        ((BANNER.replace("13.0", "11.4"),), ("12.0", True), "runs only CUDA 11"),
        ((OLD_BANNER,), None, "install CUDA Toolkit 12"),
        ((OLD_BANNER,), ("13.0", True), "which the driver cannot run"),
    ],
)
def test_any_other_machine_is_told_why_in_one_line(machine, driver, nvcc, reason):
    if driver:
        machine.add_driver(*driver)
    if nvcc:
        write_nvcc(machine.bin / "nvcc", *nvcc)
    (line,), compiler = machine.set_up()
    assert (reason in line, compiler) == (True, None)
    assert not (machine.root / "pip.log").exists()


@pytest.mark.parametrize("has_driver", [False, True])
def test_a_compiler_without_a_card_is_used_and_one_line_says_so(machine, has_driver):
    if has_driver:
        write_script(machine.bin / "nvidia-smi", "echo No devices were found; false")
    write_nvcc(machine.bin / "nvcc", "13.0")
    (line,), compiler = machine.set_up()
    assert ("play on the CPU here" in line, compiler) == (True, "bin/nvcc")
    assert ("no usable GPU" if has_driver else "no NVIDIA driver") in line
    assert not machine.run("find_nvcc.sh", "--any-gpu").stderr


@pytest.mark.parametrize("fault", ["could not be installed", "error: rsqrt"])
def test_wheels_that_fail_leave_a_cpu_build(machine, fault):
    machine.add_driver(BANNER)
    write_nvcc(machine.bin / "nvcc", "11.5")
    write_nvcc(machine.wheel / "nvidia/cu13/bin/nvcc", "13.2", works=False)
    if "installed" in fault:
        write_script(machine.root / ".venv/bin/pip", "false")
    (line,), compiler = machine.set_up()
    assert (fault in line, compiler) == (True, None)


def test_a_build_for_other_machines_ignores_the_card(machine):
    machine.add_driver(OLD_BANNER, "6.1")
    write_nvcc(machine.bin / "nvcc", "13.0")
    assert machine.run("find_nvcc.sh", "--any-gpu").stdout == f"{machine.bin}/nvcc\n"


def test_cmake_goes_on_for_the_cpu_and_says_why(machine, monkeypatch):
    machine.add_driver(BANNER, "6.1")
    monkeypatch.setenv("PATH", str(machine.bin), prepend=":")
    command = ["cmake", "-S", TOOLS.parent, "-B", machine.root / "build"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    (line,) = done.stderr.splitlines()
    assert "without CUDA" in line and "older than Turing" in line
