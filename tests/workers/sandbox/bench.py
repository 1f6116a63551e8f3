from tests.workers.sandbox.harness import wait_until as eventually  # noqa  # FORWARD
