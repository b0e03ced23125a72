"""From raw batches to what is shown: visit results, then student, page and course summaries."""
