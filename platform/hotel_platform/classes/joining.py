"""A class, as a student sees it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from hotel_platform.accounts import conf
from hotel_platform.accounts.authentication import user_of
from hotel_platform.accounts.codes import read_code
from hotel_platform.accounts.forms import SignUpForm, posted
from hotel_platform.accounts.views import admit
from hotel_platform.classes import services
from hotel_platform.classes.forms import CodeForm, ConsentForm, JoinForm
from hotel_platform.classes.models import Member
from hotel_platform.core.throttling import Rate, caller

# Every look-up counts, or a refusal would still tell a right guess from a wrong one. Visitors are counted by
# network, and a whole class may share one: at that rate, finding one of 30^8 codes takes thousands of years.
OWN_TRIES = Rate("tries of a join code", 30, 3600)
SHARED_TRIES = Rate("tries of a join code from your network", 3000, 3600)


def enter_code(request: HttpRequest) -> HttpResponse:
    if code := read_code(request.GET.get("code", "")[:40]):
        return redirect("join-class", code)
    return render(request, "classes/code.html", {"form": CodeForm()})


@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    is_known = request.user.is_authenticated
    (OWN_TRIES if is_known else SHARED_TRIES).spend(caller(request))
    classroom = services.class_with_code(code)
    if classroom is None:
        context = {"form": CodeForm(initial={"code": code[:40]}), "is_wrong": True}
        return render(request, "classes/code.html", context, status=404)
    if is_known and (member := classroom.members.joined().filter(user=user_of(request)).first()):
        return redirect("class-place", member.pk)
    form = JoinForm(posted(request), initial={"allows_reset": not is_known})
    # The code is an invitation.
    account = None if is_known or conf.SIGN_UP is conf.SignUp.CLOSED else SignUpForm(posted(request))
    if not (form.is_valid() and (is_known or (account and account.is_valid()))):
        return render(request, "classes/join.html", {"class": classroom, "form": form, "account": account})
    if account:
        services.check_room(classroom, 1)
        admit(request, account)
    services.join(classroom, user_of(request), **form.cleaned_data)
    messages.success(request, f"You are in {classroom}. Next, write a bot and upload it.")
    return redirect("upload")


@login_required
def place(request: HttpRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(user_of(request).class_places.select_related("classroom"), pk=pk)
    form = ConsentForm(posted(request), initial={"allows_reset": member.allows_reset})
    if not form.is_valid():
        context = {"class": member.classroom, "member": member, "form": form}
        return render(request, "classes/place.html", context)
    services.agree(member, **form.cleaned_data)
    messages.success(request, f"Saved. You are in {member.classroom}.")
    return redirect("account")


@require_POST
@login_required
def leave(request: HttpRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(user_of(request).class_places, pk=pk)
    services.remove_members(Member.objects.filter(pk=member.pk))
    messages.success(request, f"You are not in {member.classroom} any more.")
    return redirect("account")
