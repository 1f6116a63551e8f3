"""Django's settings, all from the environment. docs/settings.md lists the variables."""

import secrets
from datetime import timedelta
from pathlib import Path

import hotel_viewer
from hotel_contracts.limits import Limits
from hotel_platform import environment
from hotel_platform.data_folder import read_secret_key
from hotel_platform.logs import build_log_config
from hotel_platform.signin.conf import read_providers

# Each app may import those listed before it, which import-linter checks.
HOTEL_APPS = [
    "hotel_platform.core",
    "hotel_platform.accounts",
    "hotel_platform.jobs",
    "hotel_platform.teams",
    "hotel_platform.bots",
    "hotel_platform.matches",
    "hotel_platform.ladders",
    "hotel_platform.challenges",
    "hotel_platform.tournaments",
    "hotel_platform.classes",
    "hotel_platform.signin",
    "hotel_platform.events",
    "hotel_platform.bosses",
    "hotel_platform.marks",
    "hotel_platform.similarity",
    "hotel_platform.news",
    "hotel_platform.privacy",
    "hotel_platform.insights",
    "hotel_platform.reviews",
    "hotel_platform.practice",
    "hotel_platform.guide",
    "hotel_platform.operations",
    "hotel_platform.audit",
    "hotel_platform.arena",
]

_public_url = environment.get_public_url()
_https = _public_url.scheme == "https"

HOTEL_URL = _public_url.geturl()
HOTEL_DATA = environment.get_data_folder()
HOTEL_BROKER_URL = environment.get_broker_url()
HOTEL_LIMITS = Limits.from_environment()
HOTEL_UPLOADS_PER_DAY = environment.get_number("HOTEL_UPLOADS_PER_DAY", 20, 1, 100_000)
HOTEL_UPLOAD_WAIT_SECONDS = environment.get_number("HOTEL_UPLOAD_WAIT_SECONDS", 120, 0, 3600)
HOTEL_DEALS = environment.get_number("HOTEL_DEALS", 8, 1, 100)
HOTEL_LADDER_QUEUE = environment.get_number("HOTEL_LADDER_QUEUE", 2, 1, 10_000)
HOTEL_LEASE_SECONDS = environment.get_number("HOTEL_LEASE_SECONDS", 60.0, 1.0, 86_400.0)
HOTEL_RESEND_SECONDS = environment.get_number("HOTEL_RESEND_SECONDS", 10.0, 0.1, 86_400.0)
HOTEL_TICK_SECONDS = environment.get_number("HOTEL_TICK_SECONDS", 1.0, 0.05, 3600.0)
HOTEL_TRUSTED_PROXIES = environment.get_number("HOTEL_TRUSTED_PROXIES", 0, 0, 10)
HOTEL_API_REQUESTS_PER_MINUTE = environment.get_number("HOTEL_API_REQUESTS_PER_MINUTE", 6000, 0, 10**9)
HOTEL_UPLOADS_PER_MINUTE = environment.get_number("HOTEL_UPLOADS_PER_MINUTE", 60, 0, 10**9)
HOTEL_LOG_INS_PER_MINUTE = environment.get_number("HOTEL_LOG_INS_PER_MINUTE", 300, 0, 10**9)
HOTEL_WEB_BUFFER_MIB = environment.get_number("HOTEL_WEB_BUFFER_MIB", 1024, 1, 10**6)
HOTEL_KEEP_LOGS_DAYS = environment.get_number("HOTEL_KEEP_LOGS_DAYS", 30.0, 0.0, 36_500.0)
HOTEL_KEEP_LOGS_MIB = environment.get_number("HOTEL_KEEP_LOGS_MIB", 1024, 0, 10**9)
HOTEL_KEEP_REPLAYS_DAYS = environment.get_number("HOTEL_KEEP_REPLAYS_DAYS", 0.0, 0.0, 36_500.0)
HOTEL_METRICS_TOKEN = environment.get_secret("HOTEL_METRICS_TOKEN", 20)

HOTEL_SECRET_KEY = environment.get_secret("HOTEL_SECRET_KEY", 50) or read_secret_key(HOTEL_DATA)
# Before set-up there is no key. Commands such as `check` get a temporary one; `hotel web` does not start.
SECRET_KEY = HOTEL_SECRET_KEY or secrets.token_urlsafe(50)

DEBUG = False
ALLOWED_HOSTS = [_public_url.hostname, f"[{_public_url.hostname}]", "localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += environment.get_extra_hosts()
CSRF_TRUSTED_ORIGINS = [HOTEL_URL]
CSRF_FAILURE_VIEW = "hotel_platform.core.views.csrf_failure"
CSRF_COOKIE_NAME = "hotel_csrf"
SESSION_COOKIE_NAME = "hotel_session"
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = _https
# Over plain HTTP, browsers ignore this header and log an error for it.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if _https else None
# Only a trusted proxy can report that a request used TLS. Without one, the redirect would loop.
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if HOTEL_TRUSTED_PROXIES else None
SECURE_SSL_REDIRECT = _https and HOTEL_TRUSTED_PROXIES > 0
# Health checks and workers may connect over a private network, bypassing the proxy.
SECURE_REDIRECT_EXEMPT = [r"^(livez|healthz|readyz|metrics)$", r"^api/v1/worker/"]
SECURE_SSL_HOST = _public_url.netloc
SECURE_HSTS_SECONDS = environment.get_number("HOTEL_HSTS_SECONDS", 30 * 86_400, 0, 10**9) if _https else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    *HOTEL_APPS,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.github",
    "allauth.socialaccount.providers.openid_connect",
    "auditlog",
    "axes",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]
MIDDLEWARE = [
    "hotel_platform.operations.middleware.UnknownHostMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "hotel_platform.core.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.common.CommonMiddleware",
    # Before the middleware that reads the body.
    "hotel_platform.core.middleware.RequestGuardMiddleware",
    "hotel_platform.core.repeated_forms.RepeatedFormMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "hotel_platform.accounts.middleware.RequireLogInMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "hotel_platform.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["hotel_platform.core.template_builtins", "django.templatetags.static"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

DATABASES = {
    "default": environment.build_database_config(
        environment.get_str("HOTEL_DATABASE_URL"), HOTEL_DATA / "arena.sqlite3"
    )
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES = {
    "default": environment.build_storage_config(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = Path(environment.get_str("HOTEL_FILES", str(HOTEL_DATA / "files"))).expanduser().absolute()
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_NUMBER_FILES = 4

# Served from where they are installed, so nothing is collected and site-packages may be read-only.
STATIC_URL = "/static/"
STATICFILES_DIRS = [hotel_viewer.STATIC_DIR]
WHITENOISE_USE_FINDERS = True

USE_I18N = False
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "log-in"
LOGIN_REDIRECT_URL = "my-bots"
SIGN_UP_REDIRECT_URL = "upload"
LOGOUT_REDIRECT_URL = "home"

SOCIALACCOUNT_PROVIDERS = read_providers()
SOCIALACCOUNT_ADAPTER = "hotel_platform.signin.handshake.Adapter"
SOCIALACCOUNT_QUERY_EMAIL = True
ACCOUNT_DEFAULT_HTTP_PROTOCOL = _public_url.scheme

# Lock out by name and address together, because a whole class may share one address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "hotel_platform.accounts.authentication.get_lockout_username"
AXES_CLIENT_IP_CALLABLE = "hotel_platform.core.throttling.get_client_network"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"

REST_KNOX = {"TOKEN_TTL": None}
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "hotel_platform.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticatedOrReadOnly"],
    "DEFAULT_THROTTLE_CLASSES": ["hotel_platform.core.throttling.ApiThrottle"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "hotel_platform.core.pagination.KeysetPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "hotel_platform.core.api.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Hotel Arena",
    "DESCRIPTION": "Upload bots that play Hotel, and read ladders, matches and replays.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "hotel_platform.core.api.add_error_responses",
        "hotel_platform.core.api.replace_one_of_with_any_of",
    ],
    "ENUM_NAME_OVERRIDES": {
        "VersionStatus": "hotel_platform.bots.models.VersionStatus",
        "MatchStatus": "hotel_platform.jobs.models.JobState",
    },
}

LOGGING = build_log_config("%(asctime)s %(levelname)s %(name)s: %(message)s")
LOGGING["loggers"] |= {
    "django": {"handlers": [], "level": "WARNING"},
    # A 404, or a 409 to a worker, is an ordinary response and is not logged.
    "django.request": {"level": "ERROR"},
    # UnknownHostMiddleware logs these, without a traceback and once a minute.
    "django.security.DisallowedHost": {"level": "CRITICAL"},
    "kombu": {"level": "ERROR"},
}
