from django.apps import AppConfig

from hotel_platform import hooks


class JobsConfig(AppConfig):
    name = "hotel_platform.jobs"

    def ready(self) -> None:
        from hotel_platform.jobs import periodic

        hooks.periodic_jobs.extend(periodic.JOBS)
