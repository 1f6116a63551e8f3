"""The entry point of `hotel`. It exits with 0 on success, 1 if a check fails, and 2 after an error."""

import io
import os
import sys

_BLAS_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def main() -> None:
    # Our matrices are small, so more threads only spin on the cores that the bots need. NumPy reads these
    # when it is imported, and the processes that we start inherit them.
    for name in _BLAS_VARIABLES:
        os.environ.setdefault(name, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output uses a code page that cannot encode many names and logs.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> None:
    # Imported here, so that Ctrl-C during the imports prints no traceback either.
    from hotel_cli.application import make_app
    from hotel_cli.engine_form import announce_engine_once
    from hotel_cli.terminal import echo_err
    from hotel_engine import HotelError

    if sys.argv[1:]:  # A shell that asks for completions gives no arguments.
        announce_engine_once()
    try:
        make_app()(prog_name="hotel")
    except HotelError as error:
        echo_err(f"Error: {error}", "red")
        sys.exit(2)
