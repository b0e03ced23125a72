SIGNED_IN = {
    "instructor",
    "other_instructor",
    "student",
    "classmate",
    "researcher",
    "other_researcher",
    "stranger",
    "administrator",
}
EVERYONE = SIGNED_IN | {"nobody"}
ROLES = sorted(EVERYONE)
ADMINISTRATORS = {"administrator"}
STAFF = {"instructor"}
MEMBERS = {"instructor", "student", "classmate"}
