from typing import Final

from django import forms

TIME_INPUT: Final = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
"""times.js shows and sends its value in the browser's time zone."""
