"""Jobs for workers: one state machine for builds, matches and reviews, and the routes that workers call."""
