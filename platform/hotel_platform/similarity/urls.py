from hotel_platform.events.lookups import event_paths
from hotel_platform.similarity import api, views

_PAIR = "similarity/<id:first>/<id:second>/"

urlpatterns = [
    *event_paths("similarity/", views.report, "similarity"),
    *event_paths(_PAIR, views.pair, "similarity-pair"),
]
api_urlpatterns = [
    *event_paths("similarity/", api.SimilarityReport.as_view(), "similarity"),
    *event_paths(_PAIR, api.SimilarityPair.as_view(), "similarity-pair"),
]
