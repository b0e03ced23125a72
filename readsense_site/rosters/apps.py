from django.apps import AppConfig


class RostersConfig(AppConfig):
    name = "readsense_site.rosters"

    def ready(self) -> None:
        from readsense_site.rosters import enrolments  # noqa: F401 (connects its signals)
