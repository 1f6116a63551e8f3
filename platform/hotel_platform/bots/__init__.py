"""Bots and their versions: uploads, builds and trial games."""
