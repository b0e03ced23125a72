"""Studies, participants and uploaded lab recordings."""
