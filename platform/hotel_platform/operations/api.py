import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.core.api_errors import RefusalSerializer
from hotel_platform.jobs.models import Job, JobQuerySet, JobState, Worker, WorkerToken
from hotel_platform.jobs.workers import revoke_worker_token
from hotel_platform.operations import oversight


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
    running = serializers.IntegerField(help_text="How many of your jobs it holds.")

    class Meta:
        model = Worker
        fields = ["id", "name", "runtimes", "slots", "running", "is_live", "seen_at"]


class WorkerTokenSerializer(serializers.ModelSerializer[WorkerToken]):
    class Meta:
        model = WorkerToken
        fields = ["id", "name", "created_at"]


class JobFilter(django_filters.FilterSet):  # type: ignore[misc]
    status = django_filters.ChoiceFilter("state", choices=JobState.choices)
    stuck = django_filters.BooleanFilter(method="by_stuck")

    def by_stuck(self, jobs: JobQuerySet, name: str, wanted: bool) -> JobQuerySet:
        return oversight.stuck(jobs) if wanted else jobs.exclude(pk__in=oversight.stuck(Job.objects.all()))


@extend_schema(responses={200: JobSerializer(many=True), "4XX": RefusalSerializer})
class Jobs(generics.ListAPIView[Job]):
    """The jobs of what you organise. The arena's operator gets all."""

    permission_classes = [IsAuthenticated]
    queryset = Job.objects.none()
    serializer_class = JobSerializer
    filterset_class = JobFilter

    def get_queryset(self) -> JobQuerySet:
        return oversight.jobs_run_by(self.request.user)


class JobRetry(APIView):
    @extend_schema(request=None, responses={200: JobSerializer, "4XX": RefusalSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Give an abandoned job fresh attempts, or take a running one from its worker. For its organiser."""
        jobs = oversight.jobs_run_by(request.user)
        oversight.retry(generics.get_object_or_404(jobs, pk=pk))
        return Response(JobSerializer(jobs.get(pk=pk)).data)


class JobCancel(APIView):
    @extend_schema(request=None, responses={200: JobSerializer, "4XX": RefusalSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Call off a job that has no result. For its organiser."""
        jobs = oversight.jobs_run_by(request.user)
        oversight.cancel(generics.get_object_or_404(jobs, pk=pk))
        return Response(JobSerializer(jobs.get(pk=pk)).data)


@extend_schema(responses={200: WorkerSerializer(many=True), "4XX": RefusalSerializer})
class Workers(generics.ListAPIView[Worker]):
    """The workers heard from in the last week. For organisers."""

    permission_classes = [IsAuthenticated]
    queryset = Worker.objects.none()
    serializer_class = WorkerSerializer

    def get_queryset(self) -> QuerySet[Worker]:
        return oversight.workers_seen_by(self.request.user)


@extend_schema(responses={200: WorkerTokenSerializer(many=True), "4XX": RefusalSerializer})
class WorkerTokens(generics.ListAPIView[WorkerToken]):
    """The worker tokens that are in force. For the arena's operator."""

    permission_classes = [IsAuthenticated]
    queryset = WorkerToken.objects.filter(revoked_at=None)
    serializer_class = WorkerTokenSerializer

    def get_queryset(self) -> QuerySet[WorkerToken]:
        oversight.require_operator(self.request.user)
        return super().get_queryset()


class WorkerTokenRevoke(APIView):
    @extend_schema(request=None, responses={204: None, "4XX": RefusalSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Its workers are refused from now on, and its jobs are queued again. For the arena's operator."""
        oversight.require_operator(request.user)
        revoke_worker_token(generics.get_object_or_404(WorkerToken, pk=pk, revoked_at=None).name)
        return Response(status=204)
