"""Opening ReadSense from a learning management system (LMS), by LTI 1.3."""
