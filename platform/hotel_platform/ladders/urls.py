from django.urls import path

from hotel_platform.ladders import api, organiser_views, views

_LADDER = "ladders/<slug:slug>"

urlpatterns = [
    path("ladders/", views.ladder_list, name="ladders"),
    path("ladders/new/", organiser_views.create, name="ladder-new"),
    path(f"{_LADDER}/", views.ladder_detail, name="ladder"),
    path(f"{_LADDER}/rulings/", views.ruling_list, name="ladder-rulings"),
    path(f"{_LADDER}/head-to-head/<id:pk>/", views.head_to_head, name="ladder-head-to-head"),
    path(f"{_LADDER}/places/<id:pk>/activate/", views.activate, name="ladder-activate"),
    path(f"{_LADDER}/places/<id:pk>/withdraw/", views.withdraw, name="ladder-withdraw"),
    path(f"{_LADDER}/edit/", organiser_views.edit, name="ladder-edit"),
    path(f"{_LADDER}/manage/", organiser_views.manage, name="ladder-manage"),
    path(f"{_LADDER}/seasons/", organiser_views.change_season, name="ladder-season"),
    path(f"{_LADDER}/rulings/new/", organiser_views.add_ruling, name="ladder-rule"),
    path(f"{_LADDER}/rulings/<id:pk>/lift/", organiser_views.lift, name="ladder-lift"),
    path(f"{_LADDER}/benches/<id:pk>/release/", organiser_views.release, name="ladder-release"),
]
api_urlpatterns = [
    path("ladders/", api.LadderList.as_view(), name="ladders"),
    path(f"{_LADDER}/", api.LadderDetail.as_view(), name="ladder"),
    path(f"{_LADDER}/ruleset/", api.LadderRuleset.as_view(), name="ladder-ruleset"),
    path(f"{_LADDER}/standings/", api.StandingList.as_view(), name="standings"),
    path(f"{_LADDER}/export/<slug:table>.<slug:form>", api.SeasonExport.as_view(), name="ladder-export"),
    path(f"{_LADDER}/seasons/", api.SeasonList.as_view(), name="ladder-seasons"),
    path(f"{_LADDER}/places/", api.PlaceList.as_view(), name="ladder-places"),
    path(f"{_LADDER}/places/<id:bot>/", api.PlaceDetail.as_view(), name="ladder-place"),
    path(f"{_LADDER}/rulings/", api.RulingList.as_view(), name="ladder-rulings"),
    path(f"{_LADDER}/rulings/<id:pk>/lift/", api.RulingLift.as_view(), name="ladder-lift"),
    path(f"{_LADDER}/benches/", api.BenchList.as_view(), name="ladder-benches"),
    path(f"{_LADDER}/benches/<id:version>/", api.BenchDetail.as_view(), name="ladder-bench"),
    path(f"{_LADDER}/history/<id:bot>/", api.RatingHistory.as_view(), name="ladder-history"),
    path(f"{_LADDER}/head-to-head/<id:version>/", api.HeadToHead.as_view(), name="ladder-head-to-head"),
    path(f"{_LADDER}/feeders/", api.SuspicionList.as_view(), name="ladder-feeders"),
]
