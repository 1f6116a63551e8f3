"""Winning chances of finished games, from the evaluator or from a worker's playouts."""
