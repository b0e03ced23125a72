"""Tables and classes with enough simulated signal for a model to find."""

import json

import numpy as np
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from analytics.simulation.visits import Habit, simulate_reading
from analytics.simulation.webcam import with_webcam
from analytics.visit.wire import encode_batch
from readsense_site.courses.consent import record_choice
from readsense_site.courses.models import Purpose
from readsense_site.predictions.labels import set_classes
from readsense_site.predictions.places import Place
from readsense_site.predictions.training import start_training
from readsense_site.tracking.ingest import ingest
from tests.site.classroom import join
from tests.world import agree, publish_reading, run_jobs, start_visit

QUICK = {"shuffles": 120, "splits": 10}


class Api:
    def __init__(self, user, owner):
        self.client, self.place = Client(), Place(owner)
        self.client.force_login(user)

    def get(self, route, *ids):
        return self.client.get(self.place.url(route, *ids))

    def post(self, route, *ids, **body):
        return self.client.post(self.place.url(route, *ids), body, content_type="application/json")

    def send(self, content, holds="labels", confirm=True, **columns):
        file = SimpleUploadedFile("table.csv", content)
        body = {"file": file, "holds": holds, "confirm": confirm, "columns": json.dumps(columns)}
        return self.client.post(self.place.url("api_import"), body)

    def sheet(self, *arguments, **columns):
        return f"sheet:{self.send(*arguments, **columns).json()['sheet_id']}"

    def train(self, kind, data, label, **more):
        model_id = self.post("api_list", kind=kind, data=data, label=label, settings=QUICK, **more).json()[
            "id"
        ]
        run_jobs()
        return self.get("api_model", model_id).json()

    def apply(self, found, data, **more):
        model_id = found["model"]["id"]
        application_id = self.post("api_apply", model_id, data=data, **more).json()["id"]
        run_jobs()
        return self.get("api_estimates", model_id, application_id).json()


def feature_table(people=24, prefix="P", noise=False, columns="participant,text,speed,looks_back,score"):
    chance, rows = np.random.default_rng(ord(prefix)), [columns]
    for number, skill in enumerate(chance.uniform(0, 1, people), 1):
        score = round(100 * (chance.uniform() if noise else skill))
        for text in ("tides", "bread", "maps"):
            speed, back = chance.normal([200 + 100 * skill, 9 - 6 * skill], [8, 0.6])
            rows.append(f"{prefix}{number:02},{text},{speed:.1f},{back:.2f},{score}")
    return "\n".join(rows).encode()


def reading_class(course, size=20, cameras=0):
    """Every other student follows the lines and rates the page 5. The rest swipe, and rate it 2."""
    page, students = publish_reading(course), []
    blocks = [block.as_seen() for block in page.blocks.order_by("pk")]
    for number in range(size):
        students.append(student := agree(join(course, f"reader{number:02}")))
        reading = simulate_reading(blocks, Habit.PHONE if number % 2 else Habit.CAREFUL, number)
        batches = reading.batches
        if number < cameras:
            record_choice(student, Purpose.GAZE, True)
            batches = with_webcam(reading, number, 60, 25)
        ingest(start_visit(student, page.path, settings.SITE_URL), map(encode_batch, batches))
        student.ratings.create(page=page, step=2 if number % 2 else 5)
    run_jobs()
    return students


def trained(owner, *choice, **more):
    model = start_training(Place(owner), *choice, settings=QUICK, **more)
    run_jobs()
    model.refresh_from_db()
    return model


def train_on_paths(course, students):
    """The last two students' paths get no class."""
    classes = {one.visits.get().pk: ["Follows", "Swipes"][n % 2] for n, one in enumerate(students[:-2])}
    set_classes(course, classes)
    return trained(course, "trajectory_knn", "trajectories", "classes")
