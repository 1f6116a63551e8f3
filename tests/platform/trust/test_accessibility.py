"""The pages of ladders, teams, challenges and tournaments, on a phone."""

import pytest

from tests.platform.accessibility import check_accessibility
from tests.platform.trust.world import World

pytestmark = pytest.mark.slow

PAGES = {
    "owner": [
        *("/ladders/club/", "/teams/{team}/", "/challenges/", "/bots/{bot}/"),
        *("/tournaments/coming/", "/tournaments/private/cross-table/"),
    ],
    "operator": ["/audit/"],
    "organiser": [
        *("/ladders/club/manage/", "/tournaments/cup/", "/tournaments/new/"),
    ],
}


def test_axe_finds_no_serious_violation_and_nothing_overflows(
    transactional_db, live_server, settings, tmp_path, page
):
    settings.MEDIA_ROOT = tmp_path
    world = World()
    page.emulate_media(reduced_motion="reduce")
    page.set_viewport_size({"width": 360, "height": 800})
    for role, paths in PAGES.items():
        cookie = {"name": "hotel_session", "value": world.sessions[role], "url": live_server.url}
        page.context.add_cookies([cookie])
        for path in paths:
            assert page.goto(live_server.url + path.format_map(vars(world.ids))).status == 200
            check_accessibility(page)
