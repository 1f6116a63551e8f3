import pytest
from django.core.exceptions import ValidationError

from hotel_platform.accounts.models import ResetRequest, User
from hotel_platform.accounts.services.reset_mail import request_reset
from hotel_platform.accounts.services.users import delete_account, validate_new_username


def test_a_former_username_is_taken_until_its_account_is_deleted(db):
    user = User.objects.create_user("li.n", former_username="li@example.edu")
    with pytest.raises(ValidationError, match="taken"):
        validate_new_username("LI@example.edu")
    delete_account(user)
    validate_new_username("LI@example.edu")
    assert User.objects.get(pk=user.pk).former_username == ""


def test_a_former_username_gets_a_reset_mail(db):
    user = User.objects.create_user("li.n", "li@example.org", former_username="20260001")
    User.objects.create_user("bo.e", "bo@example.org")
    request_reset(""), request_reset("20260001")
    assert ResetRequest.objects.get().user == user
