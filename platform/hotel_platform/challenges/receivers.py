from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.challenges.models import Comparison, ComparisonOutcome
from hotel_platform.challenges.services import end_comparison
from hotel_platform.jobs.models import Job
from hotel_platform.ladders.services.places import cancel_queued_jobs


def cancel_user_requests(user: User) -> None:
    cancel_queued_jobs(Job.objects.queued().filter(match__challenge__by=user))
    for comparison in Comparison.objects.running().filter(by=user):
        end_comparison(comparison, ComparisonOutcome.CANCELLED)


def visible_matches_filter(user: User) -> Q:
    return Q(contest__in=Comparison.objects.visible_to(user).values("contest"))
