"""Eye tracking within a study: texts, analysis, pages and exports."""

GAZE = "gaze"  # in `Recording.kind` and `Study.settings`
