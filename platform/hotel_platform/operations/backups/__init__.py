"""A whole arena in one zip file, which any later release can restore to either database.

    manifest.json           `Manifest`
    tables/TABLE.jsonl      one row a line, as a JSON array in the order of the manifest's columns
    files/NAME              every file that a row names
    secret-key

Tables are read and written through the models of the recorded migrations, never through today's.
"""
