"""One settings module, driven by the environment. docs/operators.md lists the variables."""

import os
import re
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

import dj_database_url

from annotation import languages
from juryroom import home
from scoring.access import Access
from scoring.errors import InputError

DATA_FOLDER = home.data_folder()
SECRET_KEY = os.environ.get("JURYROOM_SECRET_KEY") or home.secret_key()
DEBUG = os.environ.get("JURYROOM_DEBUG") == "1"


def _address(variable: str, value: str, schemes: tuple[str, ...], example: str) -> SplitResult:
    with suppress(ValueError):
        parts = urlsplit(value)
        _ = parts.port  # raises if it isn't a number
        if parts.scheme in schemes and parts.hostname and not parts.path.strip("/"):
            return parts
    raise InputError(f"{variable} can't be read. Write it like {example}.")


PUBLIC_URL = (os.environ.get("JURYROOM_URL") or home.last_address()).rstrip("/")
_public = _address(
    "The public address, --url or JURYROOM_URL,", PUBLIC_URL, ("http", "https"), "https://rate.example.org"
)
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
CSRF_FAILURE_VIEW = "frontend.web.errors.form_expired"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST, SECURE_REDIRECT_EXEMPT = True, _public.netloc, ["^healthz(/echo)?$"]
    # Browsers' built-in lists need a year, so nobody can put the operator's domain on one because of this.
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

REPORT_PAGE = "frontend.results.report_page.report_page"

INSTALLED_APPS = [
    "frontend",
    "annotation",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "axes",
    "knox",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "frontend.web.middleware.content_security_policy",
    "frontend.web.middleware.upload_redirects",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "frontend.web.metrics.timing",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "frontend.web.request_limits.RequestLimits",  # before any view's CSRF check, which reads the body
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "frontend.web.languages.shared_pages",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "juryroom.urls"
WSGI_APPLICATION = "juryroom.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "OPTIONS": {
            "loaders": [("django.template.loaders.cached.Loader", ["frontend.web.template_loader.Loader"])],
            "builtins": ["frontend.templatetags.components", "frontend.templatetags.reuse"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

LOCK_SECONDS = 15  # the longest wait for a lock in the database: a rater's page gives up after 20
if os.environ.get("DATABASE_URL"):
    try:
        _database = dict(dj_database_url.parse(os.environ["DATABASE_URL"]))
    except ValueError as error:
        raise InputError("DATABASE_URL can't be read. Write it as postgres://USER:PASSWORD@HOST/NAME.") from error
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_FOLDER / "juryroom.sqlite3"}
if _database["ENGINE"] == "django.db.backends.sqlite3":
    _database["ENGINE"] = "juryroom.sqlite"
    _database["OPTIONS"] = {
        # A transaction that reads and then writes would otherwise fail at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": LOCK_SECONDS,
        # Full sync: an acknowledged answer survives a power cut. Secure delete: erased data is really gone.
        # A log that grew during a long read would keep its size, and old pages with it, were it not for the limit.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON; "
        f"PRAGMA journal_size_limit={4 << 20}",
    }
elif _database["ENGINE"] == "django.db.backends.postgresql":
    _database["ENGINE"] = "juryroom.postgresql"
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

BROKER_URL = os.environ.get("BROKER_URL") or f"sqla+sqlite:///{DATA_FOLDER / 'queue.sqlite3'}"

_allowed = {word.replace("-", "_") for word in os.environ.get("JURYROOM_ALLOW", "").replace(",", " ").split()}
try:
    MODEL_ACCESS = Access(**dict.fromkeys(_allowed, True))
except TypeError as error:
    raise InputError("JURYROOM_ALLOW takes any of private-network, local-folders and python-code.") from error

PROLIFIC_URL = os.environ.get("JURYROOM_PROLIFIC_URL", "https://api.prolific.com").rstrip("/")
# Prolific's floor for pay by the hour. It has changed before.
try:
    MINIMUM_HOURLY_PAY = {
        currency: float(os.environ.get(f"JURYROOM_MINIMUM_PAY_{currency}", default))
        for currency, default in (("GBP", "6"), ("USD", "8"))
    }
except ValueError as error:
    raise InputError("JURYROOM_MINIMUM_PAY_GBP and JURYROOM_MINIMUM_PAY_USD take a number, like 6.50.") from error

AUTH_USER_MODEL = "annotation.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# By account and address together, so that one person's mistakes don't lock out a lab that shares an address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "annotation.web.addresses.client_address"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"

REST_FRAMEWORK = {
    # It turns away any request without a valid token, so a view is closed unless it names another.
    "DEFAULT_AUTHENTICATION_CLASSES": ["annotation.api.auth.OrganizerToken"],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_PARSER_CLASSES": ["annotation.api.parsing.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "annotation.api.errors.handle",
}
REST_KNOX = {"TOKEN_PREFIX": "jury_"}  # so that people and secret scanners can tell what it is
SPECTACULAR_SETTINGS = {
    "TITLE": "Juryroom API",
    "VERSION": "1",
    "DESCRIPTION": (
        "Run studies from a script. Make a token on the [API tokens](/account/tokens/) page, and send it as "
        "`Authorization: Bearer TOKEN`. Participants use the paths under `/api/v1/public/`, which need no account."
    ),
    "OAS_VERSION": "3.1.0",
    "SORT_OPERATIONS": False,  # the routes are listed in the order of a study's life
    "POSTPROCESSING_HOOKS": [],  # pydantic already names the enumerations
}

# A rater is a stranger for two or three requests, and 5,000 may come from one address within a minute.
REQUESTS_PER_MINUTE = {"account": 3000, "participant": 3000, "stranger": 20_000}
for _caller in REQUESTS_PER_MINUTE:
    if _rate := os.environ.get(_variable := f"JURYROOM_RATE_{_caller.upper()}", "").strip():
        if not re.fullmatch("[1-9][0-9]{0,17}", _rate):
            raise InputError(f"{_variable} takes a whole number of requests a minute, from 1 up.")
        REQUESTS_PER_MINUTE[_caller] = int(_rate)
METRICS_TOKEN = os.environ.get("JURYROOM_METRICS_TOKEN", "").strip()
if METRICS_TOKEN and not re.fullmatch("[!-~]{16,}", METRICS_TOKEN):
    raise InputError("JURYROOM_METRICS_TOKEN takes 16 or more ASCII characters, as `openssl rand -hex 16` prints.")
DATA_UPLOAD_MAX_MEMORY_SIZE = 2_500_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000  # a page that pays raters has a box to tick for each

SENDS_EMAIL = bool(os.environ.get("JURYROOM_SMTP_URL"))
if SENDS_EMAIL:
    _schemes, _example = ("smtp", "smtp+tls", "smtps"), "smtp+tls://USER:PASSWORD@HOST:587"
    _mail = _address("JURYROOM_SMTP_URL", os.environ["JURYROOM_SMTP_URL"], _schemes, _example)
    EMAIL_HOST = _mail.hostname
    EMAIL_PORT = _mail.port or {"smtp": 25, "smtp+tls": 587, "smtps": 465}[_mail.scheme]
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = unquote(_mail.username or ""), unquote(_mail.password or "")
    EMAIL_USE_TLS, EMAIL_USE_SSL = _mail.scheme == "smtp+tls", _mail.scheme == "smtps"
    EMAIL_TIMEOUT = 10
else:
    EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
DEFAULT_FROM_EMAIL = os.environ.get("JURYROOM_FROM_EMAIL") or f"juryroom@{_public.hostname}"

LANGUAGE_CODE = "en"
LANGUAGES = list(languages.NAMES.items())
LOCALE_PATHS = [Path(__file__).resolve().parent.parent / "frontend" / "locale"]
TIME_ZONE = "UTC"

STATIC_URL = "/static/"
# Served from the packages themselves, so that installing needs no collectstatic step.
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "filters": {"outages": {"()": "annotation.db.outages.OneLine"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain", "filters": ["outages"]}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"annotation": {"level": "INFO"}, "django": {"handlers": [], "level": "ERROR"}},
}
