from hotel_platform.accounts.services.reset_mail import request_reset as request_reset  # noqa  # FORWARD
from hotel_platform.accounts.services.reset_mail import send_reset_mails as send_reset_mails  # noqa  # FORWARD
