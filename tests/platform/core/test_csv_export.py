import csv
import io

import pytest

from hotel_platform.core.csv_export import csv_response


def cells(rows):
    content = b"".join(csv_response("a.csv", ["name"], rows).streaming_content)
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))[1:]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "\uff1d1"])
def test_text_never_runs_as_a_formula(text):
    assert cells([[text]]) == [[f"'{text}"]]


def test_numbers_and_ordinary_text_are_unchanged():
    assert cells([[-3, -0.5, None, 'Zoë, "Z"\nZ']]) == [["-3", "-0.5", "", 'Zoë, "Z"\nZ']]


def test_a_long_export_loses_no_row():
    assert cells([n] for n in range(20_000)) == [[str(n)] for n in range(20_000)]


def test_a_file_name_cannot_break_the_header():
    header = csv_response('a"\r\n/b.csv', [], [])["Content-Disposition"]
    assert header == r'attachment; filename="a\"___b.csv"'
