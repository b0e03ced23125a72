import json

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from analytics.errors import InputError
from readsense_site.lti import configuration, keys, platforms
from readsense_site.lti.forms import PlatformForm, RegistrationLinkForm
from readsense_site.lti.models import Context, Platform, RegistrationLink
from readsense_site.lti.views.framing import framed_by, lms_facing, refusal
from readsense_site.people.accounts import SignedInRequest, administrators_only


@administrators_only
def platform_list(request: SignedInRequest) -> HttpResponse:
    if "cancel" in request.POST:
        RegistrationLink.objects.filter(code=request.POST["cancel"]).delete()
        return redirect("lti:platforms")
    form = RegistrationLinkForm(request.POST or None)
    if form.is_valid():
        form.save()
        return redirect("lti:platforms")
    links = RegistrationLink.objects.filter(expires_at__gt=timezone.now()).order_by("pk")
    context = {
        "form": form,
        "platforms": Platform.objects.prefetch_related("deployments").order_by("name"),
        "links": [(link, settings.SITE_URL + reverse("lti:register", args=[link.code])) for link in links],
        "key": keys.current_key(),
        "site_url": settings.SITE_URL,
    }
    return render(request, "lti/platforms.html", context)


@administrators_only
def add_platform(request: SignedInRequest) -> HttpResponse:
    form = PlatformForm(request.POST or None)
    if form.is_valid():
        platforms.save(form.instance, form.cleaned_data["deployment_ids"].replace(",", " ").split())
        messages.success(request, f"{form.instance} is registered. Open ReadSense from a course to try it.")
        return redirect("lti:platform", form.instance.pk)
    context = {
        "form": form,
        "moodle": configuration.for_moodle(),
        "canvas_url": configuration.address("lti:canvas_json"),
        "canvas_json": json.dumps(configuration.for_canvas(), indent=2),
        "redirect_url": configuration.address("lti:launch"),
    }
    return render(request, "lti/add_platform.html", context)


@administrators_only
def edit_platform(request: SignedInRequest, platform_id: int) -> HttpResponse:
    platform = get_object_or_404(Platform, pk=platform_id)
    form = PlatformForm(request.POST or None, Platform.objects.get(pk=platform_id))
    if form.is_valid():
        form.save()
        messages.success(request, "Saved.")
        return redirect("lti:platform", platform_id)
    context = {
        "platform": platform,
        "form": form,
        "deployments": platform.deployments.order_by("pk"),
        "courses": Context.objects.filter(deployment__registration=platform).exclude(course=None).count(),
    }
    return render(request, "lti/platform.html", context)


@require_POST
@administrators_only
@transaction.atomic
def change_platform(request: SignedInRequest, platform_id: int) -> HttpResponse:
    platform, asked = get_object_or_404(Platform, pk=platform_id), request.POST
    if "switch" in asked:
        platforms.switch(platform, asked["switch"] == "on")
    elif "delete" in asked and not platform.is_active:
        messages.success(request, f"{platform} is deleted. Its courses and their data stay.")
        platform.delete()
        return redirect("lti:platforms")
    elif (deployment_id := asked.get("deployment", "").strip()[:255]) and deployment_id.isprintable():
        allowed = {"is_active": "block" not in asked}
        platform.deployments.update_or_create(deployment_id=deployment_id, defaults=allowed)
    return redirect("lti:platform", platform_id)


@require_POST
@administrators_only
def rotate_key(request: SignedInRequest) -> HttpResponse:
    keys.rotate()
    messages.success(request, "ReadSense now signs with a new key. Each LMS fetches it by itself.")
    return redirect("lti:platforms")


@lms_facing
def register(request: HttpRequest, code: str) -> HttpResponse:
    """Opened by the LMS, for its own administrator. Only the button has any effect."""
    link = RegistrationLink.objects.filter(code=code, expires_at__gt=timezone.now()).first()
    if link is None:
        raise InputError("This registration link has expired or has been used. Ask for a new one.")
    url, token = request.GET.get("openid_configuration"), request.GET.get("registration_token", "")
    try:
        if not url:
            raise InputError("Paste this link into the LMS's dynamic registration form, which then opens it.")
        platform = platforms.register(link, url, token) if request.method == "POST" else None
        response = render(request, "lti/register.html", {"link": link, "platform": platform})
    except InputError as error:
        response = refusal(request, error)
    return framed_by([link.origin], response)
