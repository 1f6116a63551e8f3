from django import template

from hotel_platform.jobs.estimates import get_queue_place

register = template.Library()
register.filter("queue_place", get_queue_place)
