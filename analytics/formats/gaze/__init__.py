"""One reader per eye-tracker format. `reading.py` chooses among them."""
