"""Playing by hand against house bots."""
