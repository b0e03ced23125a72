import pytest

from readsense_site.people.accounts import sign_in_link


@pytest.fixture
def new_tab(browser):
    contexts, faults = [], []

    def open_tab(user=None, screen=None):
        contexts.append(browser.new_context(**screen or {"viewport": {"width": 1280, "height": 900}}))
        contexts[-1].set_default_timeout(60_000)
        contexts[-1].on("weberror", lambda fault: faults.append(fault.error.message))
        tab = contexts[-1].new_page()
        if user:
            tab.goto(sign_in_link(user))
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []
