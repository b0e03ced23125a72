"""Every route, the summary jobs, and the commands, on a simulated term."""
