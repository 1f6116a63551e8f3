"""A program that reads a workbook from standard input, and prints its visible sheets as JSON.

calamine allocates a sheet's whole rectangle, and aborts the process if it cannot. Two distant cells in
a 2 KB file are enough for that, so it runs here under limits, and not in the web server.
"""

import io
import json
import resource
import sys

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

MAX_MEMORY_MIB = 256
MAX_CPU_SECONDS = 3
MAX_OUTPUT_BYTES = 4 * 1024 * 1024
UNREADABLE = 3


def _read_rows(sheet: CalamineSheet, max_columns: int) -> list[tuple[int, list[str]]]:
    rows = enumerate(sheet.to_python(skip_empty_area=False), start=1)
    return [(line, list(map(str, row[:max_columns]))) for line, row in rows if row.count("") < len(row)]


def main(max_columns: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_MIB << 20, MAX_MEMORY_MIB << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
        sheets = [
            (each.name, _read_rows(workbook.get_sheet_by_name(each.name), max_columns))
            for each in workbook.sheets_metadata
            if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible
        ]
    except CalamineError as error:
        # calamine itself refuses a sheet of over 100 million cells, with no error type of its own.
        sys.exit(str(error) if "limit exceeded" in str(error) else UNREADABLE)
    output = json.dumps(sheets, ensure_ascii=False).encode()
    if len(output) > MAX_OUTPUT_BYTES:
        sys.exit("The workbook has too much text.")
    sys.stdout.buffer.write(output)


if __name__ == "__main__":
    main(int(sys.argv[1]))
