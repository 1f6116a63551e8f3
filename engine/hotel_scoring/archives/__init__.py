"""What the archives of tournaments and of seasons share: the zip of JSON files, and the proof of a match."""
