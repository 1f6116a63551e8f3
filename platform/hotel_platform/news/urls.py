from django.urls import path

from hotel_platform.events.lookups import event_paths
from hotel_platform.news import api, views

_STOP = "notifications/stop/<slug:token>/"

urlpatterns = [
    *event_paths("announcements/", views.announcement_list, "announcements"),
    *event_paths("announcements/new/", views.announce, "announce"),
    path("announcements/<id:pk>/", views.announcement_detail, name="announcement"),
    path("announcements/<id:pk>/edit/", views.edit, name="announcement-edit"),
    path("announcements/<id:pk>/delete/", views.delete, name="announcement-delete"),
    path("notifications/", views.inbox, name="notifications"),
    path("notifications/mail/", views.mail, name="notifications-mail"),
    path(_STOP, views.stop_mail, name="notifications-stop"),
]
api_urlpatterns = [
    path("announcements/", api.AnnouncementList.as_view(), name="announcements"),
    path("announcements/<id:pk>/", api.AnnouncementDetail.as_view(), name="announcement"),
    path("notifications/", api.NotificationList.as_view(), name="notifications"),
    path("notifications/read/", api.NotificationsRead.as_view(), name="notifications-read"),
    path("notifications/mail/", api.MailChoiceDetail.as_view(), name="notifications-mail"),
    path(_STOP, api.MailStop.as_view(), name="notifications-stop"),
]
