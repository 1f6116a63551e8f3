"""A student's pages: joining a class, giving consent, and leaving."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required, login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from hotel_platform.accounts import conf
from hotel_platform.accounts.forms import SignUpForm
from hotel_platform.accounts.permissions import require_user
from hotel_platform.accounts.views import complete_sign_up
from hotel_platform.classes.forms import CodeForm, ConsentForm, JoinForm, RetentionForm
from hotel_platform.classes.selectors.classes import find_class_by_code
from hotel_platform.classes.services import details, membership
from hotel_platform.classes.usernames import is_exposed
from hotel_platform.core.throttling import RateLimit, get_caller_key
from hotel_platform.core.tokens import normalize_code
from hotel_platform.core.validation import get_post_data

# Every look-up counts, or the limit would still reveal a right guess. Visitors are counted by network,
# which a whole class may share. At that rate, guessing one of 30^8 codes takes thousands of years.
USER_RATE = RateLimit("tries of a join code", 30, 3600)
VISITOR_RATE = RateLimit("tries of a join code from your network", 3000, 3600)


@login_not_required
def enter_code(request: HttpRequest) -> HttpResponse:
    if code := normalize_code(request.GET.get("code", "")[:40]):
        return redirect("join-class", code)
    return render(request, "classes/code.html", {"form": CodeForm()})


@login_not_required
@never_cache
def join(request: HttpRequest, code: str) -> HttpResponse:
    is_user = request.user.is_authenticated
    (USER_RATE if is_user else VISITOR_RATE).hit(get_caller_key(request))
    classroom = find_class_by_code(code)
    if classroom is None:
        context = {"form": CodeForm(initial={"code": code[:40]}), "is_wrong": True}
        return render(request, "classes/code.html", context, status=404)
    if is_user and (member := classroom.members.joined().filter(user=require_user(request)).first()):
        return redirect("class-place", member.pk)
    form = JoinForm(get_post_data(request), initial={"allows_reset": not is_user})
    # The code counts as an invitation, so only closed sign-up prevents a new account.
    is_closed = conf.SIGN_UP is conf.SignUp.CLOSED
    account = None if is_user or is_closed or not conf.PASSWORDS else SignUpForm(get_post_data(request))
    if not (form.is_valid() and (is_user or (account and account.is_valid()))):
        context = {"class": classroom, "form": form, "account": account, "is_closed": is_closed}
        return render(request, "classes/join.html", context)
    if account:
        membership.check_capacity(classroom, 1)
        complete_sign_up(request, account)
    membership.join_class(classroom, require_user(request), **form.cleaned_data)
    messages.success(request, f"You are in {classroom}. Next, write a bot and upload it.")
    return redirect("upload")


@login_required
def consent(request: HttpRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(require_user(request).class_places.select_related("classroom"), pk=pk)
    form_class = RetentionForm if member.has_joined and member.keep_days is None else ConsentForm
    form = form_class(get_post_data(request), initial={"allows_reset": member.allows_reset})
    if not form.is_valid():
        context = {
            "class": member.classroom,
            "member": member,
            "form": form,
            "is_exposed": is_exposed(member),
        }
        return render(request, "classes/consent.html", context)
    membership.save_consent(member, **form.cleaned_data)
    messages.success(request, f"Saved. You are in {member.classroom}.")
    return redirect("account")


@require_POST
@login_required
def replace_username(request: HttpRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(require_user(request).class_places, pk=pk)
    details.replace_own_username(member)
    messages.success(request, f"Your username is {member.user}. You can log in with it, or as before.")
    return redirect("class-place", pk)


@require_POST
@login_required
def leave(request: HttpRequest, pk: int) -> HttpResponse:
    member = get_object_or_404(require_user(request).class_places, pk=pk)
    membership.leave_class(member)
    messages.success(request, f"You are not in {member.classroom} any more.")
    return redirect("account")
