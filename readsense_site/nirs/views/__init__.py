"""The pages of a study's fNIRS recordings and runs."""
