from hotel_platform.accounts.models import User, Visitor
from hotel_platform.bots.models import Bot, Version
from hotel_platform.core.errors import ForbiddenError


def is_owner(user: Visitor, bot: Bot) -> bool:
    return Bot.objects.owned_by(user).filter(pk=bot.pk).exists()


def require_owner(bot: Bot, user: User) -> None:
    if not is_owner(user, bot):
        raise ForbiddenError(f"{bot} is not yours, nor your team's.")


def may_manage(version: Version, user: Visitor) -> bool:
    return Version.objects.managed_by(user).filter(pk=version.pk).exists()


def may_inspect(version: Version, user: Visitor) -> bool:
    return Version.objects.inspectable_by(user).filter(pk=version.pk).exists()
