def sign_in_from_snippet(tab):
    """For a browser that is signed in to ReadSense already."""
    with tab.expect_popup() as opened:
        tab.get_by_role("button", name="Sign in to ReadSense", exact=True).click()
    popup = opened.value
    popup.wait_for_load_state()
    # The button closes its window, which Playwright's own click would at times take for a failure.
    with popup.expect_event("close"):
        popup.get_by_role("button", name="Continue", exact=True).evaluate(
            "(b) => { setTimeout(() => b.click(), 50) }"
        )
