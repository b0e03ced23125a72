"""The columns that say who a row is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from analytics.errors import InputError
from analytics.formats.lms.gradebook import NoPeopleError, Student
from analytics.formats.numbers import is_number
from analytics.formats.table import Grid, Table, column_key

# The likeliest name first. Moodle writes them in the user's language.
NAMING = {
    "first": "First name|Given name|Given names|Forename|First|Student first name|Vorname|Prénom|Nombre|Nome"
    "|Voornaam",
    "last": "Last name|Surname|Family name|Last|Student last name|Nachname|Nom de famille|Nom|Apellido(s)"
    "|Apellidos|Apellido|Sobrenome|Apelido|Cognome|Achternaam",
    "name": "Full name|Student name|Name|Student|Learner|Display name|Sortable name|Vollständiger Name"
    "|Nombre completo|Nom complet",
    "lms": "Canvas user id|Canvas id|Moodle id|LMS id",
    "sis": "SIS User ID|SIS ID|Student ID|ID number|OrgDefinedId|Student number|Student no|Student #"
    "|Matriculation number|Registration number|Roll number|Roll no|Matrikelnummer|ID-Nummer|Número de ID"
    "|Numéro d'identification|Numéro d’identification|Número de identificação|Codice identificativo"
    "|User id|ID",
    "login": "SIS Login ID|Login ID|Username|Login|NetID|Anmeldename|Benutzername|Nom d'utilisateur"
    "|Nom d’utilisateur|Nombre de usuario|Gebruikersnaam",
    "email": "Email address|Email|E-mail|E-mail address|Student email|Student e-mail|Mail|E-Mail-Adresse"
    "|Adresse de courriel|Courriel|Dirección de correo|Correo electrónico|Correo|Endereço de email"
    "|Endereço de e-mail|Indirizzo email|E-mailadres|E Mail Adresse",
}
DESCRIBING = {
    "sections": "Section|Sections|Section name|Section names|Child Course ID|Secciones",
    "groups": "Groups|Group|Group name|Tutorial|Tutorial group|Class|Gruppen|Gruppe|Groupes|Groupe|Grupos"
    "|Grupo|Gruppi|Groepen",
    "available": "Availability|Available|Active",
    "suspended": "Suspended|Gesperrt",
    "role": "Role|Roles|Course role|Rolle|Rollen|Rôle|Rôles|Rol",
}
NAMES = {role: names.split("|") for role, names in (NAMING | DESCRIBING).items()}
NAMING_KEYS = {column_key(name) for role in NAMING for name in NAMES[role]}
KNOWN_KEYS = {column_key(name) for names in NAMES.values() for name in names}
ID_KINDS = ("lms", "sis", "login", "email")

_SUMMARY = re.compile(
    r"(?i)((overall|group|class|grand) )?(average|mean|median|totals?|sum):?|points possible|max(imum)?"
    r"( points)?|out of|gesamtdurchschnitt|gruppendurchschnitt|promedio general|moyenne globale|média geral"
)
_STAFF = re.compile(
    r"(?i)teach|instructor|lecturer|professor|tutor|\bta\b|designer|observer|grader|manager|builder|trainer"
)
_ADDRESS = re.compile(r"[^@\s<>,;]+@[^@\s<>,;]+\.[^@\s<>,;]+")


@dataclass
class People:
    """The rows that are about someone, and who that is for each."""

    table: Table
    students: list[Student]
    skipped_rows: list[str]


def header_row(grid: Grid) -> int:
    """The first row with the most columns that name people. A title may hold one by chance."""
    fits = [(len(keys & NAMING_KEYS), len(keys & KNOWN_KEYS)) for keys in grid.head_keys]
    if not max(fits)[0]:
        raise NoPeopleError(
            "No column says who each row is about. Head one “Email”, “Student ID”, “Username” or “Name”."
        )
    return fits.index(max(fits))


def read_people(table: Table, lms: str) -> People:
    columns = {role: table.find(*names) for role, names in NAMES.items()}
    if lms == "canvas" and (own_id := table.find("ID")):
        columns |= {"lms": own_id, "sis": table.find("SIS User ID", "SIS ID")}
    cells = {role: table.text(name).to_list() for role, name in columns.items() if name}
    alone = {cell for role in ("sections", "groups") for cell in cells.get(role, ())}
    students, skipped, kept = [], [], []
    for number, *values in zip(table.row_numbers, *cells.values(), strict=True):
        row = dict(zip(cells, (" ".join(value.split()) for value in values), strict=True))
        student = _student(row, number, alone, lms)
        words = [row[role] for role in NAMING if row.get(role) and not is_number(row[role])]
        is_summary = len(words) == 1 and _SUMMARY.fullmatch(words[0]) is not None
        kept.append(
            any(map(str.isalnum, student.name + "".join(student.ids.values())))
            and not is_summary
            and not _is_stand_in(student)
        )
        if kept[-1]:
            students.append(student)
        else:
            skipped.append(student.name or " ".join(words) or f"Row {number}")
    return People(table.filter(kept), students, skipped)


def _student(row: dict[str, str], number: int, alone: set[str], lms: str) -> Student:
    first, last, full = (row.get(role, "") for role in ("first", "last", "name"))
    # Beside a given name alone, "Name" may be the family name.
    name = f"{first} {last}" if last and (first or not full) else full if first in full else f"{first} {full}"
    listed = [row[role] for role in ("sections", "groups") if role in row]
    groups = [group for cell in listed for group in _groups(cell, alone, lms)]
    role = row.get("role", "")
    return Student(
        name.strip(),
        {kind: value for kind in ID_KINDS if (value := _id(kind, row.get(kind, ""), number))},
        list(dict.fromkeys(groups)) if listed else None,
        active=row.get("available", "").lower() not in ("no", "false", "0")
        and row.get("suspended", "").lower() not in ("yes", "true", "1", "ja"),
        staff_role=role if _STAFF.search(role) else "",
    )


def _id(kind: str, cell: str, row_number: int) -> str:
    if kind == "email":
        return address[0].lower().removeprefix("mailto:") if (address := _ADDRESS.search(cell[:500])) else ""
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cell, re.I):
        raise InputError(
            f"Row {row_number} has the id “{cell}”, which a spreadsheet has rounded. Use the original export."
        )
    # Brightspace's "#", an apostrophe and ="..." each keep a spreadsheet from dropping leading zeros.
    cell = re.sub(r'^="(.*)"$|^[#\']', r"\1", cell)
    if re.fullmatch(r"[1-9]\d{0,2}([,. '’]\d{3})+", cell):
        return re.sub(r"\D", "", cell)
    return "" if cell.lower() in ("-", "n/a", "#n/a") else re.sub(r"^(\d+)[.,]00?$", r"\1", cell)


def _groups(cell: str, alone: set[str], lms: str) -> Iterator[str]:
    """Canvas joins sections as "A, B, and C", yet "Media and Society" is one unless "Media" is too."""
    parts = re.split(r",? and |, " if lms == "canvas" else r"[,;]", cell)
    is_list = lms != "canvas" or any(part in alone for part in parts)
    return filter(None, map(str.strip, parts if is_list else [cell]))


def _is_stand_in(student: Student) -> bool:
    """The student whom Canvas, Blackboard or Brightspace makes up for an instructor's preview."""
    login = student.ids.get("login", "").lower()
    is_test = student.name.lower() in ("student, test", "test student") and "sis" not in student.ids
    has_random_login = re.fullmatch(r"[0-9a-f]{40}", login) is not None and "sis" not in student.ids
    is_demo = student.name.lower().startswith(("zzdemo ", "zzstudent "))
    return is_test or has_random_login or is_demo or login.endswith("_previewuser")
