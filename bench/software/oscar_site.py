"""A django-oscar shop whose catalogue needs a login. It runs in oscar's own environment.

    python oscar_site.py FOLDER

FOLDER has `stock.json`, and gets the database and `access.log`. While it has a file named `down`,
every answer is a 503.
"""

import json
import secrets
import sys
from pathlib import Path

import django
import oscar
import oscar.defaults
import waitress
from django.conf import settings
from django.core.management import call_command

FOLDER = Path(sys.argv[1])
# The one change to oscar's templates: jQuery comes from its own files, and not from a CDN.
BASE = """{% extends "oscar/base.html" %}{% load static %}
{% block cdn_scripts %}<script src="{% static "oscar/js/jquery/jquery.min.js" %}"></script>
{% endblock %}"""
urlpatterns = []


def members_only(respond):
    from django.contrib.auth.views import redirect_to_login

    def middleware(request):
        if request.path.startswith("/catalogue/") and not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        return respond(request)

    return middleware


def configure():
    (FOLDER / "templates/oscar").mkdir(parents=True)
    (FOLDER / "templates/oscar/base.html").write_text(BASE)
    (FOLDER / "media").mkdir()
    picture = Path(oscar.__file__).parent / "static/oscar/img/image_not_found.jpg"
    (FOLDER / "media" / picture.name).write_bytes(picture.read_bytes())
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        "oscar.apps.search.context_processors.search_form",
        "oscar.apps.communication.notifications.context_processors.notifications",
        "oscar.apps.checkout.context_processors.checkout",
        "oscar.core.context_processors.metadata",
    ]
    settings.configure(
        **{name: value for name, value in vars(oscar.defaults).items() if name.isupper()},
        SECRET_KEY=secrets.token_hex(32),
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        SITE_ID=1,
        LOGIN_URL="/accounts/login/",
        STATIC_URL="/static/",
        MEDIA_URL="/media/",
        MEDIA_ROOT=FOLDER / "media",
        INSTALLED_APPS=[*oscar.INSTALLED_APPS, "sorl.thumbnail"],
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.sqlite3",
                "NAME": FOLDER / "shop.db",
                "OPTIONS": {"timeout": 30, "init_command": "PRAGMA synchronous=OFF"},
            }
        },
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.common.CommonMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            "oscar.apps.basket.middleware.BasketMiddleware",
            f"{__name__}.members_only",
        ],
        AUTHENTICATION_BACKENDS=["oscar.apps.customer.auth_backends.EmailBackend"],
        HAYSTACK_CONNECTIONS={
            "default": {
                "ENGINE": "haystack.backends.whoosh_backend.WhooshEngine",
                "PATH": str(FOLDER / "index"),
            }
        },
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "DIRS": [FOLDER / "templates"],
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
    )
    django.setup()


def fill(stock):
    from django.contrib.auth.models import User
    from oscar.apps.catalogue.categories import create_from_breadcrumbs
    from oscar.apps.catalogue.models import Product, ProductClass
    from oscar.apps.partner.models import Partner

    User.objects.create_user("reader", stock["username"], stock["password"])
    kind, partner = ProductClass.objects.create(name="Book"), Partner.objects.create(name="Depot")
    kind.attributes.create(name="ISBN", code="isbn", type="text")
    kind.attributes.create(name="Pages", code="pages", type="integer")
    shelves = [create_from_breadcrumbs(f"Books > {name}") for name in ("Fiction", "History")]
    for number, book in enumerate(stock["books"]):
        product = Product(product_class=kind, title=book["title"], upc=f"B{number:05}")
        product.description = f"<p>A book on {book['title'].lower()}.</p>"
        product.attr.isbn, product.attr.pages = book["isbn"], book["pages"]
        product.save()
        product.categories.add(shelves[number % len(shelves)])
        product.stockrecords.create(
            partner=partner, partner_sku=product.upc, price=book["price"], num_in_stock=number % 23
        )


def application():
    from django.apps import apps
    from django.conf.urls import i18n
    from django.contrib.staticfiles.handlers import StaticFilesHandler
    from django.core.handlers.wsgi import WSGIHandler
    from django.urls import include, path

    urlpatterns.append(path("i18n/", include(i18n)))
    urlpatterns.append(path("", include(apps.get_app_config("oscar").urls[0])))
    shop = StaticFilesHandler(WSGIHandler())

    def front(environ, start_response):
        def start(status, headers):
            with (FOLDER / "access.log").open("a") as log:
                print(status[:3], environ["REQUEST_METHOD"], environ["REQUEST_URI"], file=log)
            return start_response(status, headers)

        if (FOLDER / "down").exists():
            start("503 Service Unavailable", [("Content-Type", "text/plain")])
            return [b"Service Unavailable"]
        return shop(environ, start)

    return front


if __name__ == "__main__":
    configure()
    call_command("migrate", verbosity=0)
    fill(json.loads((FOLDER / "stock.json").read_text()))
    call_command("rebuild_index", interactive=False, verbosity=0)
    server = waitress.create_server(application(), host="127.0.0.1", port=0)
    print(f"http://127.0.0.1:{server.effective_port}", flush=True)
    server.run()
