"""The `hotel` command. It exits with 0 for success, 1 if a check fails, and 2 if it cannot do as asked."""

import io
import sys


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows a pipe or a file takes a code page, which lacks most of what a name or a log may hold.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> None:
    # Imported here, so that an early Ctrl-C is as quiet as a later one.
    from hotel_cli.application import make_app
    from hotel_cli.terminal import warn
    from hotel_engine import HotelError

    try:
        make_app()(prog_name="hotel")
    except HotelError as error:
        warn(f"Error: {error}", "red")
        sys.exit(2)
