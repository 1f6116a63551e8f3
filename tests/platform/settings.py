"""The platform's settings under test.

With HOTEL_TEST_DATABASE=postgresql the tests run on a PostgreSQL that they start themselves.
"""

import os
import tempfile
from pathlib import Path

from hotel_platform import environment
from hotel_platform.settings import *  # noqa: F403
from hotel_platform.settings import SECRET_KEY

HOTEL_URL = "http://testserver"
HOTEL_BROKER_URL = ""
HOTEL_UPLOAD_WAIT_SECONDS = 0
HOTEL_SECRET_KEY = SECRET_KEY
# Otherwise every test client lists all the static files.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

# A file, since a database in memory does not lock as a real one does.
_file = Path(tempfile.gettempdir()) / f"hotel-test-{os.getpid()}.sqlite3"
_kind = environment.get_str("HOTEL_TEST_DATABASE", "sqlite")
assert _kind in ("sqlite", "postgresql"), "HOTEL_TEST_DATABASE is sqlite or postgresql."
# conftest.py puts in the server's address once it runs.
_url = "postgres://hotel@/hotel?host=/not-started" if _kind == "postgresql" else ""
DATABASES = {"default": environment.build_database_config(_url, _file) | {"CONN_MAX_AGE": 0}}
if not _url:
    DATABASES["default"]["TEST"] = {"NAME": str(_file)}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA synchronous = OFF"
