"""Leagues, each guarded by a bot to beat."""
