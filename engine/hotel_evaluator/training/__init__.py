"""Trains a model by self-play. The command is `python -m hotel_evaluator.training`."""
