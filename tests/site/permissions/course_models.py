from readsense_site.predictions.models import Sheet
from tests.models_world import reading_class, train_on_paths
from tests.site.permissions.roles import STAFF
from tests.site.permissions.study_models import ROUTES

ALLOWED = {f"course_models:{name}": STAFF for name in [*ROUTES.split(), "paths", "api_paths", "neighbours"]}


def arguments(world):
    model = train_on_paths(world.course, reading_class(world.course))
    application = model.applications.get()
    return {
        "course_id": world.course.pk,
        "model_id": model.pk,
        "application_id": application.pk,
        "estimate_id": application.estimates.first().pk,
        "sheet_id": Sheet.objects.create(course=world.course, name="scores").pk,
        "kind": "behaviour",
    }
