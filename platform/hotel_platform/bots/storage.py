"""Packages in Django's file storage, each kept once."""

from django.core.files import File

from hotel_contracts.packages import Package
from hotel_platform.bots.models import StoredPackage


def store_package(package: Package) -> StoredPackage:
    """Call it outside a transaction: storage can be slow."""
    if known := StoredPackage.objects.filter(pk=package.digest).first():
        return known
    draft = StoredPackage()
    with package.path.open("rb") as file:
        draft.file.save(f"{package.digest}.zip", File(file), save=False)
    stored, _ = StoredPackage.objects.get_or_create(
        pk=package.digest, defaults={"file": draft.file.name, "size": package.size}
    )
    if stored.file.name != draft.file.name:
        draft.file.delete(save=False)  # Someone stored the same content meanwhile.
    return stored
