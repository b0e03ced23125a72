"""From a movement to the open dashboard."""
