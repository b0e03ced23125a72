from importlib import import_module

from django.apps import AppConfig


class NirsConfig(AppConfig):
    name = "readsense_site.nirs"

    def ready(self) -> None:
        import_module(f"{self.name}.renumbering")
