"""Signing in with an account of a university, a company or GitHub."""
