"""Reads all of an arena's data without using the backup code. As a script, it prints that of HOTEL_DATA."""

import hashlib
import json
import pprint


def read_contents():
    from django.apps import apps
    from django.conf import settings

    found = {"secret": settings.HOTEL_SECRET_KEY, "files": _hash_files("")}
    for model in apps.get_models(include_auto_created=True):
        found[model._meta.label] = sorted(map(_format_row, model._base_manager.values()))
    return found


def _format_row(row):
    plain = {name: bytes(value) if isinstance(value, memoryview) else value for name, value in row.items()}
    return pprint.pformat(plain, width=10**9)


def _hash_files(folder):
    from django.core.files.storage import default_storage

    try:
        folders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return {}
    found = {}
    for name in names:
        with default_storage.open(folder + name) as file:
            found[folder + name] = hashlib.sha256(file.read()).hexdigest()
    for inner in folders:
        found |= _hash_files(f"{folder}{inner}/")
    return found


if __name__ == "__main__":
    from hotel_platform.launch import start_django

    start_django()
    print(json.dumps(read_contents()))
