from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.core.validators import validate_email

from readsense_site.commands import PlainCommand
from readsense_site.people.accounts import sign_in_link
from readsense_site.people.models import NAME_CHARACTERS, User
from readsense_site.people.roles import ROLES, roles_of, set_roles


class Command(PlainCommand):
    help = "Creates an account, or finds an existing one, and prints a sign-in link that works for a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("--name", help="default: the address")
        for role, meaning in ROLES.items():
            parser.add_argument(f"--{role}", action="store_true", help=meaning)

    def handle(self, email: str, name: str | None, **options: Any) -> None:
        try:
            validate_email(email)
        except ValidationError:
            raise CommandError(f"{email!r} is not an e-mail address.") from None
        call_command("migrate", verbosity=0)
        user = User.objects.filter(email=email.lower()).first() or User.objects.create_user(
            email, (name or email)[:NAME_CHARACTERS], is_confirmed=True
        )
        if set_roles(user, [*roles_of(user), *(role for role in ROLES if options[role])]):
            self.remark(
                "The account's password, API token and single sign-on were cleared; the link lets it set "
                "new ones."
            )
        if not user.is_active:
            user.is_active = True
            user.save(update_fields=["is_active"])
            self.remark("The account was deactivated, and is now active again.")
        roles = ", ".join(roles_of(user)) or "no role"
        self.remark(f"{user} ({roles}) can sign in with this link for a day:")
        self.stdout.write(sign_in_link(user))
