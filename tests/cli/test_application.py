"""The list of commands."""

import pkgutil
from importlib.metadata import version

import pytest
from typer.main import get_command

from hotel_cli import commands
from hotel_cli.application import make_app
from tests.cli.runner import run_hotel


def test_every_command_module_is_registered():
    modules = {module.name for module in pkgutil.iter_modules(commands.__path__)}
    assert modules - set(get_command(make_app()).commands) == {"options", "results"}


def test_the_version_is_that_of_the_distribution(capfd):
    result = run_hotel(capfd, "--version")
    assert (result.status, result.out) == (0, f"hotel-arena {version('hotel-arena')}\n")


@pytest.mark.parametrize("command", [[], ["play"], ["compare"], ["runtime", "install"]])
def test_help_shows_no_python_type_after_a_flag_or_a_list(capfd, command):
    shown = run_hotel(capfd, *command, "--help").out
    assert "--help" in shown
    assert "bool" not in shown.lower()
    assert "list[" not in shown
