"""Work for workers: one state machine for builds and matches, and the routes that workers call."""
