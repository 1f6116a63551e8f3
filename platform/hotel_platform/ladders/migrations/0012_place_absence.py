from collections import Counter, defaultdict
from typing import Any

from django.db import migrations, models


def infer_absences(apps: Any, schema_editor: Any) -> None:
    """Earlier places did not store why they were inactive. Withdrawing from the last ladder cleared `on_ladder`.

    A displaced bot returns by itself, so only a bot that cannot have been withdrawn is marked as one. No bot
    enters a ladder because of the upgrade.
    """
    all_places = apps.get_model("ladders", "Place").objects
    places = list(all_places.select_related("bot", "ladder"))
    members = defaultdict(list)
    for team, user in apps.get_model("teams", "Membership").objects.values_list("team", "user"):
        members[team].append(user)

    def get_seats(place: Any) -> list[tuple[int, int]]:
        people = members[place.bot.team_id] if place.bot.team_id else [place.bot.owner_id]
        return [(place.ladder_id, person) for person in people]

    held = Counter(seat for place in places if place.is_active for seat in get_seats(place))
    in_use = {place.bot_id for place in places if place.is_active}
    counts = Counter(place.bot_id for place in places)
    for place in places:
        if place.is_active:
            continue
        has_no_room = any(held[seat] >= place.ladder.bots_per_owner for seat in get_seats(place))
        if not place.bot.on_ladder or (place.bot_id in in_use and not has_no_room):
            absence = "withdrawn"
        else:
            absence = "displaced" if has_no_room and counts[place.bot_id] == 1 else "spare"
        all_places.filter(pk=place.pk).update(absence=absence)


class Migration(migrations.Migration):
    dependencies = [("ladders", "0011_awaits_uploads_until"), ("teams", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="place",
            name="absence",
            field=models.CharField(
                blank=True,
                choices=[("withdrawn", "Withdrawn"), ("displaced", "Displaced"), ("spare", "Spare")],
                help_text="Empty if it is active.",
                max_length=10,
            ),
        ),
        migrations.RunPython(infer_absences, migrations.RunPython.noop),
    ]
