"""The stopwatch on `stop`, and through it the bare pipes to an engine."""

import pytest

from tool_support import call_tool


def test_each_stop_is_timed(program):
    result = call_tool("stop_latency.py", program, "--option=Device=cpu", "--stops=3", "--think=5")
    assert result.returncode == 0, result.stderr
    assert result.stdout.startswith("3 stops: median ")


def test_an_option_that_the_engine_refuses_ends_the_measurement(program):
    result = call_tool("stop_latency.py", program, "--option=Device=cpu", "--option=Colour=red")
    assert (result.returncode, result.stdout) == (1, "")
    assert "there is no option 'Colour'" in result.stderr


@pytest.mark.parametrize(
    ("engine", "cause"),
    [("true", "ended before 'uciok'"), ("/no/such/engine", "No such file")],
)
def test_an_engine_that_does_not_answer_is_a_one_line_error(engine, cause):
    result = call_tool("stop_latency.py", engine)
    (message,) = result.stderr.splitlines()
    assert result.returncode == 1 and engine in message and cause in message
