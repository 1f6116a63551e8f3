"""Playing, comparing and checking bots on this machine."""
