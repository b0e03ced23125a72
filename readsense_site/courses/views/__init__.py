"""Pages on which courses are joined and set up. Results are shown by the dashboards app."""
