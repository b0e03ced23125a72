"""What is particular to each kind of model: its splits, its estimator and the extras of its report."""
