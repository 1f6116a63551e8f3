import json
import re
from pathlib import Path

from django.db import connection
from django.test.utils import CaptureQueriesContext

from hotel_platform.accounts.models import User
from hotel_platform.classes.services.membership import create_class, join_class
from tests.platform.privacy.helpers import download

# Unused tables of Django and allauth, mails that are about to be sent, and links that belong to their holder.
LEFT_OUT = {
    *("accounts.User_groups.user", "accounts.User_user_permissions.user", "account.EmailAddress.user"),
    *("accounts.ResetRequest.user", "accounts.ConfirmationRequest.user", "accounts.PasswordLink.issued_by"),
}


def test_a_user_gets_their_details_results_and_sources_and_nobody_elses(arena):
    own, other = arena.ready("ann", "Ünï"), arena.ready("bob", "secretive")
    match = arena.match(own, other)
    arena.worker.run(match.job_id)
    ann = arena.user("ann")
    ann.email = "ann@example.test"
    ann.set_password("a long password")
    ann.save()
    join_class(create_class("AI", by=arena.user("organiser")), ann, name="Ann Ärger", allows_reset=False)

    archive = download(arena.browser("ann"), "/accounts/data.zip")
    tables = {
        name[:-5]: json.loads(archive.read(name)) for name in archive.namelist() if name.endswith(".json")
    }
    assert [(row["username"], row["email"]) for row in tables["account"]] == [("ann", "ann@example.test")]
    assert [(row["classroom_name"], row["name"]) for row in tables["classes"]] == [("AI", "Ann Ärger")]
    assert [(row["match"], row["version"], row["games"]) for row in tables["matches"]] == [
        (match.pk, own.pk, 4)
    ]
    assert [row["additional_data_action"] for row in tables["audit-about-you"]] == ["account.download"]
    [source] = [name for name in archive.namelist() if name.startswith("sources/")]
    assert source == f"sources/{tables['versions'][0]['package']}.zip"
    assert archive.read(source) == Path(own.package.file.path).read_bytes()
    everything = b"".join(map(archive.read, archive.namelist()))
    assert (ann.password.encode() in everything, b"secretive" in everything) == (False, False)


def test_a_source_that_cannot_be_read_is_named(arena):
    version = arena.ready("ann")
    Path(version.package.file.path).unlink()
    assert version.package_id in download(arena.api("ann")).read("README.txt").decode()


def test_every_column_that_refers_to_a_user_is_searched(arena):
    client = arena.api("ann")
    with CaptureQueriesContext(connection) as queries:
        download(client)
    sql, pk = " ".join(query["sql"] for query in queries), arena.user("ann").pk
    unsearched = {
        str(each.field)
        for each in User._meta.get_fields(include_hidden=True)
        if each.auto_created and not each.concrete and not each.many_to_many
        if not is_searched(sql, each.related_model._meta.db_table, each.field.column, pk)
    }
    assert unsearched == LEFT_OUT, "Add it to hotel_platform.privacy.selectors."


def is_searched(sql, table, column, pk):
    """A subquery gives the table an alias."""
    names = [f'"{table}"', *re.findall(rf'"{table}" ("?[A-Z]\d+"?)', sql)]
    return any(f'{name}."{column}" = {pk}' in sql for name in names)
