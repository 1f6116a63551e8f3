from django.urls import path

from hotel_platform.ladders import api, organiser_views, views

_ONE = "ladders/<slug:slug>"

urlpatterns = [
    path("ladders/", views.ladders, name="ladders"),
    path("ladders/new/", organiser_views.create, name="ladder-new"),
    path(f"{_ONE}/", views.ladder, name="ladder"),
    path(f"{_ONE}/rulings/", views.rulings, name="ladder-rulings"),
    path(f"{_ONE}/head-to-head/<id:pk>/", views.head_to_head, name="ladder-head-to-head"),
    path(f"{_ONE}/places/<id:pk>/activate/", views.activate, name="ladder-activate"),
    path(f"{_ONE}/places/<id:pk>/withdraw/", views.withdraw, name="ladder-withdraw"),
    path(f"{_ONE}/edit/", organiser_views.edit, name="ladder-edit"),
    path(f"{_ONE}/manage/", organiser_views.manage, name="ladder-manage"),
    path(f"{_ONE}/seasons/", organiser_views.change_season, name="ladder-season"),
    path(f"{_ONE}/rulings/new/", organiser_views.rule, name="ladder-rule"),
    path(f"{_ONE}/rulings/<id:pk>/lift/", organiser_views.lift, name="ladder-lift"),
    path(f"{_ONE}/benches/<id:pk>/release/", organiser_views.release, name="ladder-release"),
]
api_urlpatterns = [
    path("ladders/", api.Ladders.as_view(), name="ladders"),
    path(f"{_ONE}/", api.LadderDetail.as_view(), name="ladder"),
    path(f"{_ONE}/ruleset/", api.LadderRuleset.as_view(), name="ladder-ruleset"),
    path(f"{_ONE}/standings/", api.Standings.as_view(), name="standings"),
    path(f"{_ONE}/export/<slug:table>.<slug:form>", api.Export.as_view(), name="ladder-export"),
    path(f"{_ONE}/seasons/", api.Seasons.as_view(), name="ladder-seasons"),
    path(f"{_ONE}/places/", api.Places.as_view(), name="ladder-places"),
    path(f"{_ONE}/places/<id:bot>/", api.PlaceDetail.as_view(), name="ladder-place"),
    path(f"{_ONE}/rulings/", api.Rulings.as_view(), name="ladder-rulings"),
    path(f"{_ONE}/rulings/<id:pk>/lift/", api.RulingLift.as_view(), name="ladder-lift"),
    path(f"{_ONE}/benches/", api.Benches.as_view(), name="ladder-benches"),
    path(f"{_ONE}/benches/<id:version>/", api.BenchDetail.as_view(), name="ladder-bench"),
    path(f"{_ONE}/history/<id:bot>/", api.History.as_view(), name="ladder-history"),
    path(f"{_ONE}/head-to-head/<id:version>/", api.HeadToHead.as_view(), name="ladder-head-to-head"),
    path(f"{_ONE}/feeders/", api.Feeders.as_view(), name="ladder-feeders"),
]
