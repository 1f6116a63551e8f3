"""Bot packages: every upload becomes one canonical zip, which is named by a digest of its content."""

from hotel_contracts.packages.canonical import Package, open_package, unpack
from hotel_contracts.packages.errors import PackageError
from hotel_contracts.packages.manifest import Manifest
from hotel_contracts.packages.normalize import pack, pack_build_output

__all__ = ["Manifest", "Package", "PackageError", "open_package", "pack", "pack_build_output", "unpack"]
