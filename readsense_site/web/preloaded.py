"""What every isolated parser finds loaded. Nothing here may start a thread, as forks would lack it."""

import django
import fastexcel  # noqa: F401
import scipy.io  # noqa: F401

import analytics.documents.conversion
import analytics.formats.description
import analytics.formats.lms.reading
import analytics.formats.nirs.snirf  # noqa: F401

django.setup()
