from django.db import models

from readsense_site.courses.models import Page


class Reading(models.Model):
    page = models.OneToOneField(Page, models.CASCADE, primary_key=True, related_name="reading")
    html = models.TextField(help_text="Safe to show, with each block marked")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.page)
