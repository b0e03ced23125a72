import pytest
from lti_tool.models import Key

from readsense_site.lti.models import Context
from tests.lms import TEACHER, key_pair, running_lms


@pytest.fixture
def unregistered_lms(world):
    public, private = key_pair("tool")
    Key.objects.create(public_key=public, private_key=private)
    with running_lms() as lms:
        lms.tool_keys = Key.objects.as_jwks()
        yield lms


@pytest.fixture
def lms(unregistered_lms):
    unregistered_lms.platform = unregistered_lms.register()
    return unregistered_lms


@pytest.fixture
def course(lms):
    """The course that the LMS's instructor has set up. `lms.teacher` is their browser."""
    page = lms.open(TEACHER)
    lms.teacher = page.client
    lms.teacher.post(page.request["PATH_INFO"], follow=True)
    return Context.objects.get().course
