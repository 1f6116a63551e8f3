from hotel_platform.accounts.models import User
from hotel_platform.signin.models import DeclinedPlace
from hotel_platform.signin.services.sign_ins import unlink_all


def on_user_deleted(user: User) -> None:
    unlink_all(user)
    DeclinedPlace.objects.filter(user=user).delete()
