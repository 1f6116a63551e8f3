from django import template

from hotel_platform.jobs.selectors import list_libraries, list_offers, list_python_versions

register = template.Library()


@register.inclusion_tag("guide/libraries.html")
def arena_libraries() -> dict[str, object]:
    offers = list_offers()
    return {"libraries": list_libraries(offers), "pythons": list_python_versions(offers)}
