from rest_framework import generics, serializers
from rest_framework.permissions import IsAuthenticated

from hotel_platform.accounts.models import User
from hotel_platform.accounts.permissions import require_user


class MeSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = ["username"]


class CurrentUser(generics.RetrieveAPIView[User]):
    """The user who is authenticated."""

    permission_classes = [IsAuthenticated]
    serializer_class = MeSerializer

    def get_object(self) -> User:
        return require_user(self.request)
