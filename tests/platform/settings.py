"""The platform's settings under test."""
