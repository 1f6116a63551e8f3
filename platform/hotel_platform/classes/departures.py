from hotel_platform.accounts.models import User
from hotel_platform.classes.services import delete_class
from hotel_platform.core.errors import ConflictError


def leave_classes(user: User) -> None:
    for classroom in user.classes_run.all():
        if classroom.organisers.exclude(pk=user.pk).exists():
            classroom.organisers.remove(user)
        elif user.is_organiser:
            raise ConflictError(
                f"You are the only organiser of the class {classroom}. "
                "In its settings, add another or delete it. Then delete your account."
            )
        else:
            delete_class(classroom)
    user.class_places.all().delete()


DEPARTURES = [leave_classes]
