from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.permissions import require_user
from hotel_platform.jobs.models import Job, JobQuerySet, Worker, WorkerToken
from hotel_platform.jobs.services.workers import revoke_worker_token
from hotel_platform.operations.filters import JobFilter
from hotel_platform.operations.permissions import require_operator
from hotel_platform.operations.selectors import get_managed_jobs, get_workers
from hotel_platform.operations.serializers import JobSerializer, WorkerSerializer, WorkerTokenSerializer
from hotel_platform.operations.services.jobs import cancel_job, retry_job


class JobList(generics.ListAPIView[Job]):
    """The jobs of the ladders and tournaments that you run. The arena's operator sees all jobs."""

    permission_classes = [IsAuthenticated]
    queryset = Job.objects.none()
    serializer_class = JobSerializer
    filterset_class = JobFilter

    def get_queryset(self) -> JobQuerySet:
        return get_managed_jobs(self.request.user)


class JobRetry(APIView):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Requeue an abandoned job, or take a running job from its worker. The job's organisers only."""
        jobs = get_managed_jobs(request.user)
        retry_job(generics.get_object_or_404(jobs, pk=pk), by=require_user(request))
        return Response(JobSerializer(jobs.get(pk=pk)).data)


class JobCancel(APIView):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Cancel a job that has no result. The job's organisers only."""
        jobs = get_managed_jobs(request.user)
        cancel_job(generics.get_object_or_404(jobs, pk=pk), by=require_user(request))
        return Response(JobSerializer(jobs.get(pk=pk)).data)


class WorkerList(generics.ListAPIView[Worker]):
    """The workers that have been in contact in the last week. Organisers only."""

    permission_classes = [IsAuthenticated]
    queryset = Worker.objects.none()
    serializer_class = WorkerSerializer

    def get_queryset(self) -> QuerySet[Worker]:
        return get_workers(self.request.user)


class WorkerTokenList(generics.ListAPIView[WorkerToken]):
    """The worker tokens that have not been revoked. Operators only."""

    permission_classes = [IsAuthenticated]
    queryset = WorkerToken.objects.filter(revoked_at=None)
    serializer_class = WorkerTokenSerializer

    def get_queryset(self) -> QuerySet[WorkerToken]:
        require_operator(self.request.user)
        return super().get_queryset()


class WorkerTokenRevoke(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Reject the token's workers from now on, and requeue their jobs. Operators only."""
        require_operator(request.user)
        token = generics.get_object_or_404(WorkerToken, pk=pk, revoked_at=None)
        revoke_worker_token(token.name, by=require_user(request))
        return Response(status=204)
