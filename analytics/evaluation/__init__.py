"""The evaluation that every model shares: people held out, beside baselines, with an interval and a test."""
