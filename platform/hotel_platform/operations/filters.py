import django_filters

from hotel_platform.jobs.models import Job, JobQuerySet, JobState
from hotel_platform.operations.selectors import filter_stuck


class JobFilter(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter("state", choices=JobState.choices)
    stuck = django_filters.BooleanFilter(method="by_stuck")

    def by_stuck(self, jobs: JobQuerySet, name: str, value: bool) -> JobQuerySet:
        return filter_stuck(jobs) if value else jobs.exclude(pk__in=filter_stuck(Job.objects.all()))
