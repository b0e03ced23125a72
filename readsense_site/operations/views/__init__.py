"""The pages under /admin/."""
