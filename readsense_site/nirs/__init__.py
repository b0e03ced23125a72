"""fNIRS recordings and comprehension runs within a study."""
