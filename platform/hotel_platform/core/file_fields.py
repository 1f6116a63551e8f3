"""A file field that keeps its file when the form is shown again, which a browser's file input cannot do."""

import base64
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Final

from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile, UploadedFile
from django.utils.html import format_html
from django.utils.safestring import SafeString

MAX_KEPT_BYTES: Final = 1024 * 1024


class _LostFile(SimpleUploadedFile):
    """A file of which the page could keep only the name."""


class KeptFileInput(forms.FileInput):
    """The page carries the file as the value of a ticked checkbox, so nothing is stored on the server."""

    max_kept_bytes = MAX_KEPT_BYTES
    keeps_file = True

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> Any:
        if chosen := super().value_from_datadict(data, files, name):
            return chosen
        if not (kept := data.get(f"{name}_kept")):
            return None
        file_name, has_content, content = "".join(filter(str.isprintable, kept)).partition("/")
        with suppress(ValueError):
            if has_content:
                return SimpleUploadedFile(file_name, base64.b64decode(content, validate=True))
        return _LostFile(file_name, b"")

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        if not (self.keeps_file and isinstance(value, UploadedFile)):
            return super().render(name, None, attrs, renderer)
        if isinstance(value, _LostFile) or (value.size or 0) > self.max_kept_bytes:
            kept, label = value.name, "Use {}. It is too large to be kept here, so choose it again."
        else:
            content = base64.b64encode(b"".join(value.chunks())).decode()
            kept, label = f"{value.name}/{content}", "Use {} as you sent it, unless you choose another file."
            attrs = (attrs or {}) | {"required": False}
        return format_html(
            '{}<label class="kept-file"><input type="checkbox" name="{}_kept" value="{}" checked> {}</label>',
            super().render(name, None, attrs, renderer),
            name,
            kept,
            label.format(value.name),
        )


class KeptFileField(forms.FileField):
    """`max_kept_bytes`, in base64, must fit in the body that the form's route accepts."""

    widget = KeptFileInput

    def __init__(self, *, max_kept_bytes: int = MAX_KEPT_BYTES, **options: Any) -> None:
        super().__init__(**options)
        self.widget.max_kept_bytes = max_kept_bytes

    def bound_data(self, data: Any, initial: Any) -> Any:
        return data

    def to_python(self, data: Any) -> Any:
        if isinstance(data, _LostFile):
            raise forms.ValidationError(f"Choose {data.name} again, or untick it.")
        return super().to_python(data)
