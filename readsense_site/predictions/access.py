"""Whose models and estimates a user may see."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from analytics.errors import InputError
from readsense_site.courses.access import staff_course
from readsense_site.courses.models import Course, Role
from readsense_site.lab.access import own_studies, own_study
from readsense_site.people.models import User
from readsense_site.predictions.models import Application, Predictor
from readsense_site.predictions.places import Place


def own_place(user: User, study_id: int | None = None, course_id: int = 0) -> Place:
    """For a study's members and a course's staff. Anyone else gets 404."""
    return Place(staff_course(user, course_id) if study_id is None else own_study(user, study_id))


def alike_places(user: User, place: Place) -> list[Place]:
    """`place`, then the user's other studies or courses."""
    courses = Course.objects.filter(enrolments__person=user.person_id, enrolments__role=Role.STAFF)
    others = own_studies(user) if place.sort == "study" else courses
    return [place, *(Place(owner) for owner in others if owner != place.owner)]


def own_applications(user: User, predictor: Predictor) -> QuerySet[Application]:
    """A colleague may have applied the model in a study or course that the user is not in."""
    place = Place.of(predictor)
    owners = [one.owner for one in alike_places(user, place)]
    found = predictor.applications.filter(**{f"{place.sort}__in": owners})
    return found.select_related("study", "course").order_by("pk")


def own_application(user: User, place: Place, model_id: int, application_id: int) -> Application:
    model = get_object_or_404(place.predictors, pk=model_id)
    return get_object_or_404(own_applications(user, model), pk=application_id)


def own_target(user: User, place: Place, key: str) -> Place:
    for target in alike_places(user, place):
        if target.key == key:
            return target
    raise InputError(f"Choose a {place.sort} of yours to apply the model in.")
