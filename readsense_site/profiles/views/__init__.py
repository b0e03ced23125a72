"""The pages of those who link, admit and agree. Dashboards show the profile itself."""
