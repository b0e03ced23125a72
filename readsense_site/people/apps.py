from django.apps import AppConfig


class PeopleConfig(AppConfig):
    name = "readsense_site.people"

    def ready(self) -> None:
        from readsense_site.people import roles  # noqa: F401 (connects its signal)
