from typing import Any

from django import template

from readsense_site.lab.models import Study
from readsense_site.privacy.models import Notice

register = template.Library()


@register.inclusion_tag("privacy/notices.html", takes_context=True)
def erasure_notices(context: template.RequestContext, study: Study | None = None) -> dict[str, Any]:
    """Of one study, or of all the user's."""
    notices = Notice.objects.filter(study__members=context["user"].person_id).select_related("study")
    return {"notices": notices.filter(study=study) if study else notices, "csrf_token": context["csrf_token"]}
