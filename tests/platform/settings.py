"""The platform's settings under test. HOTEL_TEST_DATABASE_URL runs the tests on PostgreSQL."""

import os
import tempfile
from pathlib import Path

from hotel_platform import environment
from hotel_platform.settings import *  # noqa: F403
from hotel_platform.settings import SECRET_KEY

HOTEL_URL = "http://testserver"
HOTEL_BROKER_URL = ""
HOTEL_SECRET_KEY = SECRET_KEY
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

_url = environment.text("HOTEL_TEST_DATABASE_URL")
# A file, since a database in memory does not lock as a real one does.
_file = Path(tempfile.gettempdir()) / f"hotel-test-{os.getpid()}.sqlite3"
DATABASES = {"default": environment.database(_url, _file) | {"CONN_MAX_AGE": 0}}
if not _url:
    DATABASES["default"]["TEST"] = {"NAME": str(_file)}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA synchronous = OFF"
