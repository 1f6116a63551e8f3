"""Version 1 of the protocol: `referee.proto`, and the code that `./dev proto` generates from it."""
