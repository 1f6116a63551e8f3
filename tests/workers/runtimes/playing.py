from tests.workers.runtimes.helpers import write_files as write_files  # FORWARD
