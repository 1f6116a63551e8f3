"""What every app shares: the look, refusals, paging and the scheduler's loop."""
