"""Bot packages: whatever an author uploads becomes one canonical zip, named by a digest of its content."""

from hotel_contracts.packages.canonical import Package, open_package, unpack
from hotel_contracts.packages.errors import PackageError
from hotel_contracts.packages.manifest import Manifest
from hotel_contracts.packages.packing import pack

__all__ = ["Manifest", "Package", "PackageError", "open_package", "pack", "unpack"]
