from tests.cli.runner import run_hotel as run_hotel  # noqa  # FORWARD
