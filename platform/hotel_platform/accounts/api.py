from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.utils.decorators import method_decorator
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers, status
from rest_framework.permissions import AllowAny, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from hotel_platform.accounts.models import User
from hotel_platform.accounts.permissions import require_user
from hotel_platform.accounts.services import addresses, names, terminal_logins
from hotel_platform.core.throttling import get_client_network
from hotel_platform.core.validation import validate_api_data


class MeSerializer(serializers.Serializer[User]):
    username = serializers.CharField(max_length=150)


class EmailSerializer(serializers.Serializer[User]):
    email = serializers.CharField(help_text="Empty if there is none.")
    is_confirmed = serializers.BooleanField(source="email_is_confirmed")


class StartedLoginSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="Show it to the user, who compares it with the page's.")
    url = serializers.CharField(help_text="The page on which the user approves the log-in.")
    secret = serializers.CharField(help_text="Send it to `logins/token/`, and show it to nobody.")
    expires_in = serializers.IntegerField(help_text="In seconds.")


class LoginTokenSerializer(serializers.Serializer[Any]):
    secret = serializers.CharField(write_only=True, max_length=100)
    token = serializers.CharField(read_only=True, allow_null=True, help_text="Null until it is approved.")


class CurrentUser(generics.RetrieveAPIView[User]):
    """The user who is authenticated."""

    permission_classes = [IsAuthenticated]
    serializer_class = MeSerializer

    def get_object(self) -> User:
        return require_user(self.request)

    def patch(self, request: Request) -> Response:
        """Change your username, which is the name that everyone sees."""
        user = self.get_object()
        if name := validate_api_data(MeSerializer, request, changing={}).get("username"):
            names.rename(user, name)
        return Response(MeSerializer(user).data)


class Email(generics.RetrieveAPIView[User]):
    """Your email address. It can be changed only on the site."""

    permission_classes = [IsAuthenticated]
    serializer_class = EmailSerializer

    def get_object(self) -> User:
        return require_user(self.request)


class EmailConfirmation(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Have a link mailed to you that confirms your address."""
        addresses.request_confirmation(require_user(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


@method_decorator(login_not_required, name="dispatch")
class _LoginView(APIView):
    authentication_classes = []
    permission_classes = [AllowAny]


class LoginStart(_LoginView):
    @extend_schema(request=None, responses={201: StartedLoginSerializer})
    def post(self, request: Request) -> Response:
        """Begin a log-in that the user approves in a browser, as `hotel login` does."""
        started = terminal_logins.start_login(get_client_network(request))
        return Response(StartedLoginSerializer(started).data, status=status.HTTP_201_CREATED)


class LoginToken(_LoginView):
    @extend_schema(request=LoginTokenSerializer, responses=LoginTokenSerializer)
    def post(self, request: Request) -> Response:
        """Ask every few seconds for the log-in's API token. It is given once. 409 if the log-in has ended."""
        secret = validate_api_data(LoginTokenSerializer, request)["secret"]
        return Response({"token": terminal_logins.collect_token(secret)})
