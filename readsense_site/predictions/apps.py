from importlib import import_module

from django.apps import AppConfig


class PredictionsConfig(AppConfig):
    name = "readsense_site.predictions"

    def ready(self) -> None:
        import_module(f"{self.name}.upkeep")
        import_module(f"{self.name}.runs")
