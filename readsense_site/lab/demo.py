"""A small simulated study, which goes through the same upload and jobs as a real one."""

import io

from analytics.simulation.lab_gaze import simulate_study
from readsense_site.lab import studies, uploads
from readsense_site.lab.models import Study
from readsense_site.people.models import User

TITLE = "Reading four short passages"
PARTICIPANTS = 6


def create_demo_study(researcher: User) -> Study:
    """Returns once the files are stored; workers then read and analyse them."""
    study = studies.create_study(TITLE, researcher.person, is_simulated=True)
    texts = simulate_study(PARTICIPANTS).files()
    uploads.receive(study, [(name, io.BytesIO(text.encode())) for name, text in texts.items()])
    return study
