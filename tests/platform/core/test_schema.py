import json

import pytest

from tests.platform.processes import run_admin

pytestmark = pytest.mark.slow

DESCRIBE = """
import json
from django.db import connection

look, tables = connection.introspection, {}
with connection.cursor() as cursor:
    for table in look.table_names():
        fields = look.get_table_description(cursor, table)
        columns = [[c.name, c.type_code, c.display_size, c.null_ok, c.default] for c in fields]
        # Names are left out, since Django finds the constraints that it has named by their columns.
        rules = [str(rule | {"definition": None}) for rule in look.get_constraints(cursor, table).values()]
        cursor.execute(f"SELECT COUNT(*) FROM {connection.ops.quote_name(table)}")
        tables[table] = [sorted(columns), sorted(rules), cursor.fetchone()[0]]
print(json.dumps(tables))
"""
CREATE = """
from django.core.management import call_command
from hotel_platform.core.schema import create_tables

create_tables()
call_command("migrate", verbosity=0, skip_checks=True)
"""


@pytest.mark.parametrize("vendor", ["sqlite", "postgresql"])
def test_creating_the_tables_at_once_gives_what_migrating_gives(vendor, postgres, tmp_path):
    def make(name):
        (tmp_path / name).mkdir()
        url = postgres.new_database() if vendor == "postgresql" else ""
        return {"HOTEL_DATA": tmp_path / name, "HOTEL_DATABASE_URL": url}

    run_admin(migrated := make("migrated"), "migrate", "--skip-checks")
    expected = json.loads(run_admin(migrated, "shell", "--no-imports", "-c", DESCRIBE))
    assert "matches_match" in expected
    assert (
        json.loads(run_admin(make("created"), "shell", "--no-imports", "-c", CREATE + DESCRIBE)) == expected
    )
