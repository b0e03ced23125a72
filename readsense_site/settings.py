"""Settings. Everything that differs between sites comes from the environment; see docs/running.md."""

import gc
import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import environ

env = environ.Env()

# Ingest and summaries keep thousands of small objects alive, which the default would scan again and again.
gc.set_threshold(50_000)

PACKAGE_DIR = Path(__file__).resolve().parent
IN_CHECKOUT = (PACKAGE_DIR.parent / "manage.py").exists()
ASSETS_DIR = PACKAGE_DIR.parent if IN_CHECKOUT else PACKAGE_DIR
DATA_DIR = Path(env("READSENSE_DATA_DIR", default=ASSETS_DIR / "data" if IN_CHECKOUT else "~/.readsense"))
DATA_DIR = DATA_DIR.expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

# With the default period, say, the workers of `recompute` would delete visits that the site keeps for longer.
LAST_START_FILE = DATA_DIR / "last_start.env"
if env.bool("READSENSE_AS_LAST_STARTED", default=False) and LAST_START_FILE.exists():
    env.read_env(LAST_START_FILE)

SECRET_KEY_FILE = DATA_DIR / "secret_key"


def whole_number(name: str, default: int, most: int) -> int:
    text = env(name, default=str(default)).strip()
    if not (text.isdecimal() and 1 <= int(text) <= most):
        raise SystemExit(f"{name} must be a whole number from 1 to {most}.")
    return int(text)


def generated_secret_key() -> str:
    if env("READSENSE_STORAGE", default=""):  # Then nothing says that processes share the data folder
        raise SystemExit("With READSENSE_STORAGE, give every process the same READSENSE_SECRET_KEY too.")
    if not SECRET_KEY_FILE.exists():
        # Linked in whole, so that processes that start together all read the same key.
        with tempfile.NamedTemporaryFile(dir=DATA_DIR, buffering=0) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50).encode())
            os.fsync(draft.fileno())
            os.link(draft.name, SECRET_KEY_FILE)
    return SECRET_KEY_FILE.read_text()


SECRET_KEY_IS_GENERATED = not env("READSENSE_SECRET_KEY", default="")
SECRET_KEY = generated_secret_key() if SECRET_KEY_IS_GENERATED else env("READSENSE_SECRET_KEY")
if len(SECRET_KEY) < 32:  # Whoever guesses it can sign in as anyone
    raise SystemExit("READSENSE_SECRET_KEY is too short. Make one with: openssl rand -hex 32")
DEBUG = env.bool("READSENSE_DEBUG", default=False)
CAMERA_ALLOWED = env.bool("READSENSE_CAMERA", default=True)
INFERENCE_ALLOWED = env.bool("READSENSE_INFERENCE", default=True)
KEEP_VISITS_DAYS = whole_number("READSENSE_KEEP_VISITS_DAYS", default=365, most=36_500)

SITE_URL = env("READSENSE_URL", default="http://127.0.0.1:8000").rstrip("/")
if not re.fullmatch(r"https?://[^/?#\s]+", SITE_URL):
    raise SystemExit("READSENSE_URL must be an address with no path, such as https://readsense.example.edu.")
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SITE_URL.startswith("https:")
SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SECURE_HSTS_SECONDS = 365 * 86_400 if SESSION_COOKIE_SECURE else 0
# An https site has a proxy, which may be another container or machine. See server/proxies.py.
PRIVATE_NETWORKS = (
    ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"] if SECURE_SSL_REDIRECT else []
)
PROXY_NETWORKS = env.list("READSENSE_PROXY_NETWORKS", default=["127.0.0.0/8", "::1", *PRIVATE_NETWORKS])
PROXY_COUNT = whole_number("READSENSE_PROXY_COUNT", default=1, most=10)
# The snippet's sign-in pop-up must keep its opener through the sign-in pages.
SECURE_CROSS_ORIGIN_OPENER_POLICY = None
# web.limits caps each body. This is the part of it that may be held in memory: all but files.
DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20
DATA_UPLOAD_MAX_NUMBER_FILES = 400
DATA_UPLOAD_MAX_NUMBER_FIELDS = 6_000  # A tick for each block of the longest page

INSTALLED_APPS = [
    "readsense_site.server",
    "readsense_site.demo",
    "readsense_site.operations",
    "readsense_site.privacy",
    "readsense_site.lti",
    "readsense_site.profiles",
    "readsense_site.teaching",
    "readsense_site.predictions",
    "readsense_site.results",
    "readsense_site.questions",
    "readsense_site.readings",
    "readsense_site.nirs",
    "readsense_site.lab",
    "readsense_site.rosters",
    "readsense_site.tracking",
    "readsense_site.courses",
    "readsense_site.jobs",
    "readsense_site.people",
    "readsense_site.web",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "lti_tool",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "readsense_site.web.outages.ReleaseConnection",
    "readsense_site.web.middleware.StreamDownloads",
    "readsense_site.web.middleware.CompressPages",
    "readsense_site.web.middleware.SafeHeaders",
    "readsense_site.web.middleware.StorableAddresses",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "readsense_site.web.middleware.ExplainLostForms",
    "allauth.account.middleware.AccountMiddleware",
    "readsense_site.lti.middleware.SignInThroughLms",
    "readsense_site.rosters.middleware.KeepToCourse",
    "readsense_site.privacy.access_log.LogAccess",
]
ROOT_URLCONF = "readsense_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "readsense_site.web.templatetags.ui",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TIME_ZONE = env("READSENSE_TIME_ZONE", default="UTC")
try:
    ZoneInfo(TIME_ZONE)
except (KeyError, ValueError, OSError):
    raise SystemExit("READSENSE_TIME_ZONE must be a name such as Europe/Copenhagen.") from None
LANGUAGE_CODE = "en-gb"

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_MAX_AGE = 600
MEDIA_ROOT = DATA_DIR / "files"
STORAGES = {
    "default": {
        "BACKEND": env("READSENSE_STORAGE", default="") or "django.core.files.storage.FileSystemStorage",
        "OPTIONS": env.json("READSENSE_STORAGE_OPTIONS", default={}),
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
SQLITE_OPTIONS = {
    "transaction_mode": "IMMEDIATE",  # A deferred transaction fails as "locked" when it later needs to write
    "timeout": 30,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
}
POSTGRESQL_OPTIONS = {
    # The pool doubles its pause between tries to reconnect, so it must soon give up and begin afresh.
    "pool": {"min_size": 2, "max_size": 20, "timeout": 3, "reconnect_timeout": 2, "max_idle": 60},
    # A server that vanishes without closing its sockets is noticed in seconds rather than hours.
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
}
if env("DATABASE_URL", default=""):
    DATABASES = {"default": env.db(engine="readsense_site.backends.postgresql")}
    DATABASES["default"]["OPTIONS"] = POSTGRESQL_OPTIONS | DATABASES["default"].get("OPTIONS", {})
else:
    sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "readsense.sqlite3"}
    DATABASES = {"default": {**sqlite, "OPTIONS": SQLITE_OPTIONS}}

REDIS_URL = env("REDIS_URL", default="")
if REDIS_URL:
    CACHES = {
        "default": {
            "BACKEND": "readsense_site.backends.cache.RedisOrLocalCache",
            "LOCATION": REDIS_URL,
            "OPTIONS": {"socket_connect_timeout": 2, "socket_timeout": 2},
        }
    }
LIVE_WORKERS = whole_number("READSENSE_LIVE_WORKERS", default=1, most=1000)
CELERY_BROKER_URL = REDIS_URL or "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = (
    {"socket_connect_timeout": 5, "socket_timeout": 10} if REDIS_URL else {"polling_interval": 0.05}
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_PUBLISH_RETRY = False  # The outbox sends it again
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # Affects none of ours; hushes a warning
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PREFETCH_MULTIPLIER = 1

AUTH_USER_MODEL = "people.User"
AUTHENTICATION_BACKENDS = [
    "allauth.account.auth_backends.AuthenticationBackend",
    "sesame.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
SESAME_MAX_AGE = 86_400
SESAME_TOKEN_NAME = "key"
ACCOUNT_ADAPTER = "readsense_site.people.accounts.AccountAdapter"
ACCOUNT_SIGNUP_FORM_CLASS = "readsense_site.people.forms.NameForm"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_MAX_EMAIL_ADDRESSES = 1  # Addresses are unverified, so an account must not take on another
ACCOUNT_SESSION_REMEMBER = False
# A whole lecture hall joins at once from one campus address. Failures per account stay tightly limited.
ACCOUNT_RATE_LIMITS = {"signup": "600/m/ip", "login": "600/m/ip", "login_failed": "100/m/ip,5/5m/key"}
ACCOUNT_RATE_LIMITS |= {"data_download": "10/m/key"}
ACCOUNT_RATE_LIMITS |= {"wrong_code": "60/m/ip", "mailed_link": "600/m/ip,3/15m/key,20/d/key"}

OIDC_PROVIDER_ID, OIDC_NAME = "university", ""
OIDC_VERIFIES_ADDRESSES = env.bool("READSENSE_OIDC_VERIFIES_ADDRESSES", default=False)
SOCIALACCOUNT_ADAPTER = "readsense_site.people.oidc.OidcAdapter"
if oidc_issuer := env("READSENSE_OIDC_ISSUER", default="").rstrip("/"):
    OIDC_NAME = env("READSENSE_OIDC_NAME", default="") or "your university account"
    oidc_client = {
        "provider_id": OIDC_PROVIDER_ID,
        "name": OIDC_NAME,
        "client_id": env("READSENSE_OIDC_CLIENT_ID"),
        "secret": env("READSENSE_OIDC_CLIENT_SECRET"),
        "settings": {"server_url": oidc_issuer, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [oidc_client]}}

CAN_SEND_MAIL = bool(env("EMAIL_URL", default=""))
vars().update(env.email_url("EMAIL_URL", default="dummymail://"))
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = env("READSENSE_FROM_EMAIL", default="readsense@localhost")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "readsense_site.people.api_tokens.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "rest_framework.pagination.PageNumberPagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "PAGE_SIZE": 200,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "ReadSense API",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "filters": {"hide_codes": {"()": "readsense_site.web.logs.HideCodes"}},
    "loggers": {"django": {"level": "ERROR"}, "django.request": {"filters": ["hide_codes"]}},
}
