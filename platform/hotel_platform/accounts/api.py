from rest_framework import generics, serializers
from rest_framework.permissions import IsAuthenticated

from hotel_platform.accounts.authentication import user_of
from hotel_platform.accounts.models import User


class MeSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = ["username"]


class Me(generics.RetrieveAPIView[User]):
    """Whose token this is."""

    permission_classes = [IsAuthenticated]
    serializer_class = MeSerializer

    def get_object(self) -> User:
        return user_of(self.request)
