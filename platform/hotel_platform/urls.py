"""Every app's pages at the root, and its API under /api/v1/."""

from django.urls import include, path

from hotel_platform.accounts import urls as accounts
from hotel_platform.arena import urls as arena
from hotel_platform.audit import urls as audit
from hotel_platform.bosses import urls as bosses
from hotel_platform.bots import urls as bots
from hotel_platform.challenges import urls as challenges
from hotel_platform.classes import urls as classes
from hotel_platform.events import urls as events
from hotel_platform.guide import urls as guide
from hotel_platform.jobs import urls as jobs
from hotel_platform.ladders import urls as ladders
from hotel_platform.marks import urls as marks
from hotel_platform.matches import urls as matches
from hotel_platform.news import urls as news
from hotel_platform.operations import urls as operations
from hotel_platform.practice import urls as practice
from hotel_platform.privacy import urls as privacy
from hotel_platform.reviews import urls as reviews
from hotel_platform.signin import urls as signin
from hotel_platform.similarity import urls as similarity
from hotel_platform.teams import urls as teams
from hotel_platform.tournaments import urls as tournaments

api = [
    *accounts.api_urlpatterns,
    *jobs.api_urlpatterns,
    *teams.api_urlpatterns,
    *bots.api_urlpatterns,
    *matches.api_urlpatterns,
    *ladders.api_urlpatterns,
    *challenges.api_urlpatterns,
    *tournaments.api_urlpatterns,
    *classes.api_urlpatterns,
    *signin.api_urlpatterns,
    *events.api_urlpatterns,
    *bosses.api_urlpatterns,
    *marks.api_urlpatterns,
    *similarity.api_urlpatterns,
    *news.api_urlpatterns,
    *privacy.api_urlpatterns,
    *operations.api_urlpatterns,
    *audit.api_urlpatterns,
]
urlpatterns = [
    path("api/v1/", include((api, "api"))),
    *accounts.urlpatterns,
    *teams.urlpatterns,
    *bots.urlpatterns,
    *matches.urlpatterns,
    *ladders.urlpatterns,
    *challenges.urlpatterns,
    *tournaments.urlpatterns,
    *classes.urlpatterns,
    *signin.urlpatterns,
    *events.urlpatterns,
    *bosses.urlpatterns,
    *marks.urlpatterns,
    *similarity.urlpatterns,
    *news.urlpatterns,
    *privacy.urlpatterns,
    *reviews.urlpatterns,
    *practice.urlpatterns,
    *guide.urlpatterns,
    *operations.urlpatterns,
    *audit.urlpatterns,
    *arena.urlpatterns,
]

handler400 = "hotel_platform.core.views.bad_request"
handler403 = "hotel_platform.core.views.forbidden"
handler404 = "hotel_platform.core.views.not_found"
handler500 = "hotel_platform.core.views.server_error"
