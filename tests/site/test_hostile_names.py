"""Crawls every route with a hostile name in every field. Each must stay text, under a strict policy."""

import csv
import io
import json
import re
from html.parser import HTMLParser

import pytest
from django.apps import apps
from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Concat, Left
from django.test import Client
from django.urls import get_resolver, reverse

from readsense_site.lab.mappings import remember_mapping
from readsense_site.lab.models import Study
from readsense_site.predictions import sheets
from readsense_site.predictions.places import Place
from readsense_site.predictions.sources import sheet_key
from readsense_site.web.middleware import DIRECTIVES
from tests import lab_world, models_world, roster_world
from tests.site.test_permissions import ROUTES, TABLES
from tests.world import run_jobs

# A formula, a way out of either kind of attribute, a tag, and a Plotly placeholder.
HOSTILE = "=1\"'><xss>%{x}"
IN_CSV = HOSTILE.replace('"', '""')
NAMING_FIELD = re.compile(r"(.*_)?(name|title|text|quote|explanation|message|error|trial|quiz|author_id)")
OTHER_FIELDS = {"Participant.code", "SheetRow.code", "Estimate.code", "Upload.path", "Page.path"}
DEMANDED = ("default_src", "object_src", "base_uri")


def rename_everything():
    """With a line break too, for headers."""
    for model in apps.get_models():
        for field in model._meta.fields if model.__module__.startswith("readsense_site") else ():
            is_text = field.get_internal_type() in ("CharField", "TextField") and not field.choices
            if is_text and (
                NAMING_FIELD.fullmatch(field.name) or f"{model.__name__}.{field.name}" in OTHER_FIELDS
            ):
                name = Left(
                    Concat(Value(f"{HOSTILE}\r\n"), F(field.name), output_field=field),
                    field.max_length or 9999,
                )
                model._base_manager.update(**{field.name: name})


def from_lab_files(world, ids):
    study = Study.objects.get(pk=ids["study_id"])
    fixations = lab_world.fixation_table(f'"{IN_CSV}"').decode().replace("story", f'"{IN_CSV}"')
    words = lab_world.word_table(*[f'"{IN_CSV}"'] * 3).decode().replace("story", f'"{IN_CSV}"')
    columns = f'a,"{IN_CSV}"\n1,"{IN_CSV}"'
    lab_world.add(study, {"b.csv": fixations.encode(), "c.csv": words.encode(), "d.csv": columns.encode()})
    return {
        "recording_id": study.uploads.get(path="b.csv").recordings.get().pk,
        "stimulus_id": study.stimuli.latest("pk").pk,
        "upload_id": study.uploads.get(path="d.csv").pk,
        "table": "words",
    }


def from_a_haemoglobin_table(world, ids):
    study = Study.objects.get(pk=ids["study_id"])
    hbo, hbr, marker = f"{HOSTILE} HbO", f"{HOSTILE} HbR", f'"{IN_CSV}"'
    rows = [f"{n / 5},{n % 7},{-(n % 3)},{marker if n == 10 else 0}" for n in range(100)]
    lab_world.add(study, {"b.csv": "\n".join([f'time,"{IN_CSV} HbO","{IN_CSV} HbR",marker', *rows]).encode()})
    upload = study.uploads.get(path="b.csv")
    mapping = {"time": "time", "hbo": [hbo], "hbr": [hbr], "markers": "marker", "unit": "µM"}
    remember_mapping(upload, "nirs", mapping)
    run_jobs()
    return {"recording_id": upload.recordings.get().pk, "upload_id": upload.pk}


def from_a_feature_table(world, ids):
    place = Place(Study.objects.get(pk=ids["study_id"]))
    text = models_world.feature_table(columns=f'participant,text,"{IN_CSV}",looks_back,"{IN_CSV} score"')
    table = sheets.open_table(text.replace(b"tides", f'"{IN_CSV}"'.encode()))
    columns = sheets.Columns("participant", "text", f"{HOSTILE} score", features=[HOSTILE, "looks_back"])
    key = sheet_key(place.sheets.get(pk=sheets.import_table(place, "a", table, columns, True).sheet_id))
    model = models_world.trained(place.owner, "ability", key, key)
    assert model.state == "ready", model.message
    return {"model_id": model.pk, "application_id": model.applications.get().pk}


def from_a_gradebook(world, ids):
    text = f'Name,Student ID,Section,"{IN_CSV} quiz"\n"{IN_CSV}","{IN_CSV}","{IN_CSV}",3\n'
    assert Page(roster_world.preview(world.instructor, world.course, text).text).faults == []
    roster_world.import_file(world, text)
    return {}


# Names that reach pages from files, through stored results, which renaming does not touch.
FROM_FILES = {
    "lab": from_lab_files,
    "nirs": from_a_haemoglobin_table,
    "study_models": from_a_feature_table,
    "rosters": from_a_gradebook,
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.faults, self.in_chart, self.script_type = [], False, None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        named = dict(attrs)
        self.in_chart |= "data-chart" in named
        self.script_type = named.get("type", "") if tag == "script" else None
        if tag == "xss" or any(re.match(r"on|.*['\"<]", name) for name in named):
            self.faults.append(f"mark-up {self.get_starttag_text()[:80]}")

    def handle_data(self, data):
        if self.script_type == "application/json" and self.in_chart:
            self.faults += chart_faults(json.loads(data))
        elif self.script_type not in (None, "application/json"):
            self.faults.append("inline script")

    def handle_endtag(self, tag):
        self.in_chart, self.script_type = False, None


def chart_faults(value, key=""):
    if isinstance(value, str):
        is_read = "<xss" in value.lower() or (key.endswith("template") and "xss" in value.lower())
        return [f"Plotly {key}"] if is_read else []
    pairs = (
        value.items()
        if isinstance(value, dict)
        else [(key, v) for v in value]
        if isinstance(value, list)
        else []
    )
    return [fault for name, inner in pairs for fault in chart_faults(inner, name)]


def faults_of(response, body):
    policy, kind = response["Content-Security-Policy"], response.get("Content-Type", "")
    is_strict = all(f"{name.replace('_', '-')} {DIRECTIVES[name]};" in policy for name in DEMANDED)
    if "script-src" in policy or not (is_strict or policy.startswith("sandbox allow-same-origin;")):
        yield "lax policy"
    if response.status_code >= 500:
        yield f"status {response.status_code}"
    if kind.startswith("text/html"):
        yield from Page(body).faults
    if kind.startswith("text/csv"):
        yield from (
            "formula" for row in csv.reader(io.StringIO(body)) for cell in row if cell.startswith("=")
        )
    if not re.fullmatch(
        r"""(\w+(; filename(="([^"\\]|\\.)*"|\*=utf-8''[\w%./~-]+))?)?""",
        response.get("Content-Disposition", ""),
    ):
        yield "file name"


@pytest.mark.parametrize("area", TABLES)
def test_names_stay_text(area, world):
    table, faults, shown = TABLES[area], set(), 0
    ids = table.arguments(world)
    ids |= FROM_FILES[area](world, ids) if area in FROM_FILES else {}
    rename_everything()
    for role in ("instructor", "researcher", "student", "administrator", "nobody"):
        client = Client(raise_request_exception=False)
        for name in (name for name, allowed in table.ALLOWED.items() if role in allowed):
            if role != "nobody":
                client.force_login(getattr(world, role))
            url = reverse(name, kwargs={key: ids[key] for key in ROUTES[name]})
            with transaction.atomic():
                response = client.get(url + getattr(table, "QUERIES", {}).get(name, "").format(**ids))
                body = response.getvalue().decode("utf-8-sig", "replace")
                transaction.set_rollback(True)
            faults |= {f"{name}: {fault}" for fault in faults_of(response, body)}
            shown += "xss" in body
    assert sorted(faults) == []
    assert shown


def test_the_accounts_pages_and_errors_have_the_policy_too(client, world):
    [accounts] = [entry for entry in get_resolver().url_patterns if str(entry.pattern) == "accounts/"]
    plain = [
        name
        for name in accounts.reverse_dict
        if isinstance(name, str) and not accounts.reverse_dict[name][0][0][1]
    ]
    assert "account_login" in plain
    for url in ["/nowhere", *map(reverse, plain)]:
        response = client.get(url)
        assert list(faults_of(response, response.text)) == [], url


def test_the_crawl_sees_each_kind_of_fault():
    chart = '<div data-chart="a"><script type="application/json">{"text": ["\\u003Cxss>"]}</script></div>'
    page = Page(f'<p title="{HOSTILE}">{chart}<script>run()</script>')
    assert [fault.split()[0] for fault in page.faults] == ["mark-up", "mark-up", "Plotly", "inline"]
