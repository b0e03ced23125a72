"""Students' rights: download, erasure, expiry and the access log."""
