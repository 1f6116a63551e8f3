from typing import Any

from django import template

from hotel_platform.accounts.models import User
from hotel_platform.events.lookups import EVENT_MODELS, Event, reverse_event
from hotel_platform.events.markdown import render_first_paragraph

register = template.Library()


@register.simple_tag
def count_unread(user: User) -> int:
    """Every page asks, so it checks the user's access only to the events of unread announcements."""
    columns = [f"announcement__{model._meta.model_name}" for model in EVENT_MODELS.values()]
    unread = list(user.notifications.filter(is_read=False).values_list(*columns))
    count = len(unread)
    for index, model in enumerate(EVENT_MODELS.values()):
        if ids := [row[index] for row in unread if row[index]]:
            visible = set(model.objects.visible_to(user).filter(pk__in=ids).values_list("pk", flat=True))
            count -= sum(pk not in visible for pk in ids)
    return count


@register.inclusion_tag("news/latest.html")
def latest_announcements(event: Event) -> dict[str, Any]:
    latest = list(event.announcements.order_by("-pk")[:3])
    paragraph = render_first_paragraph(latest[0].body) if latest else ""
    return {"latest": latest, "paragraph": paragraph, "url": reverse_event(event, "announcements")}
