"""A whole arena on one machine: what `hotel up` starts and looks after."""
