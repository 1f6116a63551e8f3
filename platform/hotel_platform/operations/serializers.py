from rest_framework import serializers

from hotel_platform.jobs.models import Job, JobState, Worker, WorkerToken


class JobSerializer(serializers.ModelSerializer[Job]):
    status = serializers.ChoiceField(JobState.choices, source="state")
    match = serializers.IntegerField(source="match.pk", allow_null=True)
    version = serializers.IntegerField(source="version.pk", allow_null=True)

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "queue", "status", "match", "version", "attempt", "failures", "last_error"),
            *("worker", "queued_at", "started_at", "finished_at"),
        ]


class WorkerSerializer(serializers.ModelSerializer[Worker]):
    runtimes = serializers.ListField(child=serializers.CharField())
    is_live = serializers.BooleanField()
    running = serializers.IntegerField(help_text="How many of your jobs it is running.")

    class Meta:
        model = Worker
        fields = ["id", "name", "runtimes", "slots", "running", "is_live", "seen_at"]


class WorkerTokenSerializer(serializers.ModelSerializer[WorkerToken]):
    class Meta:
        model = WorkerToken
        fields = ["id", "name", "created_at"]
