"""The science of ReadSense: arrays in, arrays or tables out. Never imports Django."""
