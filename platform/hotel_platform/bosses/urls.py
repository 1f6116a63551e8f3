from django.urls import path

from hotel_platform.bosses import api, views

urlpatterns = [
    path("ladders/<slug:slug>/bosses/", views.boss_list, name="ladder-bosses"),
    path("ladders/<slug:slug>/bosses/edit/", views.edit, name="ladder-bosses-edit"),
    path("duels/<id:pk>/", views.duel_detail, name="duel"),
]
api_urlpatterns = [
    path("ladders/<slug:slug>/bosses/", api.LadderBosses.as_view(), name="ladder-bosses"),
    path("ladders/<slug:slug>/league/", api.OwnLeague.as_view(), name="ladder-league"),
    path("ladders/<slug:slug>/duels/", api.DuelList.as_view(), name="ladder-duels"),
]
