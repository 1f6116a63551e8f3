"""A server of a test's own, which keeps its data and address when it is stopped and started again."""

import signal
import subprocess
import tempfile
from pathlib import Path

from tests.platform.waiting import wait_until


class Server:
    """`with` starts it, and in the end removes all that it stored."""

    stop_signal = signal.SIGTERM

    def __init__(self):
        # Not under pytest's folders: they are private, and can be too long for a socket's path.
        self._temporary = tempfile.TemporaryDirectory(prefix="hotel-")
        self.folder = Path(self._temporary.name)
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        self._temporary.cleanup()

    def spawn(self, **output):
        raise NotImplementedError

    def answers(self):
        raise NotImplementedError

    def start(self):
        """Returns once it answers."""
        log = self.folder / "server.log"
        with log.open("ab") as output:
            self.process = self.spawn(stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        wait_until(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, log.read_text(errors="replace")[-3000:]

    def stop(self, how=None):
        if self.process:
            self.process.send_signal(how or self.stop_signal)
            self.process.wait(120)
            self.process = None

    def restart(self):
        self.stop()
        self.start()
