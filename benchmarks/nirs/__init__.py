"""The fNIRS benchmark: readers, ICEEMDAN, the search, honesty and a whole study."""
