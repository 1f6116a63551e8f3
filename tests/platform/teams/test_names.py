import pytest

from hotel_platform.accounts.models import User
from hotel_platform.accounts.services.users import get_or_create_user
from hotel_platform.core.errors import RefusedError
from hotel_platform.teams.models import Team
from hotel_platform.teams.services import create_team

PASSWORD = "a long night at the Royal"
SAME_NAMES = [("Owls", "oWLS"), ("Équipe", "éQUIPE"), ("Совы", "совы"), ("Owls", "Ｏｗｌｓ")]  # noqa: RUF001


@pytest.mark.parametrize(("taken", "wanted"), SAME_NAMES)
def test_a_user_cannot_take_a_teams_name(arena, taken, wanted):
    create_team(taken, by=arena.user("ann"))
    page = arena.browser().post("/accounts/signup/", {"username": wanted, "password": PASSWORD})
    assert "A team has that name" in page.text
    with pytest.raises(RefusedError, match="A team has that name"):
        get_or_create_user(wanted, organiser=False)


@pytest.mark.parametrize(("taken", "wanted"), [*SAME_NAMES, ("ann", "Deleted-7"), ("ann", "HOUSE")])
def test_a_team_cannot_take_a_users_name(arena, taken, wanted):
    with pytest.raises(RefusedError, match="already called"):
        create_team(wanted, by=arena.user(taken))


def test_a_user_who_has_a_teams_name_already_keeps_working(arena):
    User.objects.create_user("owls", password=PASSWORD)
    Team.objects.create(name="Owls")
    assert (
        arena.browser().post("/accounts/login/", {"username": "owls", "password": PASSWORD}).status_code
        == 302
    )
    assert arena.api("Owls").get("/api/v1/me/").json()["username"] == "owls"
