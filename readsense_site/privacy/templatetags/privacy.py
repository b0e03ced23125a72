from typing import Any

from django import template

from readsense_site.lab.access import own_studies
from readsense_site.lab.models import Study
from readsense_site.privacy.models import Claim, Notice

register = template.Library()


@register.inclusion_tag("privacy/notices.html", takes_context=True)
def erasure_notices(context: template.RequestContext, study: Study | None = None) -> dict[str, Any]:
    """Of one study, or of all the user's."""
    studies = [study] if study else own_studies(context["user"])
    claims = Claim.objects.filter(link__participant__study__in=studies)
    return {
        "notices": Notice.objects.filter(study__in=studies).select_related("study"),
        "claims": claims.select_related("link__participant__study", "link__enrolment__person__user"),
        "csrf_token": context["csrf_token"],
    }
