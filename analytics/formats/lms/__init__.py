"""Rosters, gradebooks and quiz reports. Only `gradebook` is light enough to import with the site."""
