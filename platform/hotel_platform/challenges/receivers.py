from django.db.models import Q

from hotel_platform.accounts.models import User
from hotel_platform.challenges.comparisons import end
from hotel_platform.challenges.models import Comparison, ComparisonOutcome
from hotel_platform.jobs.models import Job
from hotel_platform.ladders.services import call_off


def call_off_requests(user: User) -> None:
    call_off(Job.objects.queued().filter(match__challenge__by=user))
    for comparison in Comparison.objects.running().filter(by=user):
        end(comparison, ComparisonOutcome.CANCELLED)


def own_comparisons(user: User) -> Q:
    return Q(contest__in=Comparison.objects.of(user).values("contest"))
