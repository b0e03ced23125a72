SIGNED_IN = {
    "instructor",
    "other_instructor",
    "student",
    "classmate",
    "researcher",
    "other_researcher",
    "stranger",
}
EVERYONE = SIGNED_IN | {"nobody"}
ROLES = sorted(EVERYONE)
STAFF = {"instructor"}
MEMBERS = {"instructor", "student", "classmate"}
