"""The ReadSense web site."""
