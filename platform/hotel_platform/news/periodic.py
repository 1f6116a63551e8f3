from hotel_platform.hooks import PeriodicJob
from hotel_platform.news.services.chat import post_to_chat
from hotel_platform.news.services.inbox import prune_notifications
from hotel_platform.news.services.mail import send_mails
from hotel_platform.news.services.reminders import remind_of_deadlines

JOBS = [
    PeriodicJob("remind of deadlines", remind_of_deadlines, every_seconds=30),
    PeriodicJob("mail notifications", send_mails, every_seconds=3),
    PeriodicJob("post news to the chat", post_to_chat, every_seconds=3),
    PeriodicJob("delete old notifications", prune_notifications, every_seconds=3600),
]
