"""The invitation to take one's place on a class's roster."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from hotel_platform.accounts.permissions import require_user
from hotel_platform.signin.selectors import get_offered_places, is_unused
from hotel_platform.signin.services import places


@login_required
def invitation(request: HttpRequest, pk: int) -> HttpResponse:
    user = require_user(request)
    place = get_object_or_404(get_offered_places(user), pk=pk)
    was_unused = is_unused(place.user)
    if request.method != "POST":
        context = {"place": place, "class": place.classroom, "is_unused": was_unused}
        return render(request, "signin/invitation.html", context)
    places.take_place(place, user)
    messages.success(request, f"You are in {place.classroom}. Your public name is {user}.")
    if not was_unused:
        messages.warning(request, "Run hotel login again, or your terminal may upload to the other account.")
    return redirect("my-bots")


@require_POST
@login_required
def decline(request: HttpRequest, pk: int) -> HttpResponse:
    user = require_user(request)
    place = get_object_or_404(get_offered_places(user), pk=pk)
    places.decline_place(place, user)
    messages.success(request, f"You have declined the place in {place.classroom}.")
    return redirect("account")
