"""The `hotel` command."""
