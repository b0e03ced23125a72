"""Webcam gaze: from a visit's tables to fixations, quality, and time and heat per block."""
