"""The `hotel` command.

`commands` reads the command line. The work is done in `local` (games on this machine), `remote` (an arena's
HTTP API) and `hosting` (running an arena). All of them print through `terminal`.
"""
