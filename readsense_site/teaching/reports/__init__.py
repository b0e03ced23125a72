"""The rows that pages, CSV files and the API show."""
