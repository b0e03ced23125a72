"""What a profile shows. Agreement is read in each query, so a withdrawal waits for no job."""
