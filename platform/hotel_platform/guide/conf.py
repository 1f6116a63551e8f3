"""The settings of the guide. docs/author-kit.md lists them."""

from pathlib import Path

from hotel_platform import environment

KIT_WHEELS = (
    Path(environment.get_str("HOTEL_KIT_WHEELS", str(environment.get_data_folder() / "wheels")))
    .expanduser()
    .absolute()
)
