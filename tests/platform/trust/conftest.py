import pytest
from django.db import transaction
from django.test import override_settings


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker, tmp_path_factory):
    """Built once, in a transaction that lasts for the module. Its tests need the mark `django_db`."""
    from tests.platform.trust.world import World

    lasting = override_settings(MEDIA_ROOT=tmp_path_factory.mktemp("files"), HOTEL_LEASE_SECONDS=86_400)
    with django_db_blocker.unblock(), lasting, transaction.atomic():
        yield World()
        transaction.set_rollback(True)
