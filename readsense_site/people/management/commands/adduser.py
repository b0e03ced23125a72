from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, call_command
from django.core.validators import validate_email

from readsense_site.people.accounts import sign_in_link
from readsense_site.people.models import User


class Command(BaseCommand):
    help = "Creates an account, or finds an existing one, and prints a sign-in link that works for a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--name", help="default: the address")
        parser.add_argument("--instructor", action="store_true", help="may create courses")
        parser.add_argument("--researcher", action="store_true", help="may create studies")

    def handle(self, email: str, name: str | None, instructor: bool, researcher: bool, **_: Any) -> None:
        try:
            validate_email(email)
        except ValidationError:
            raise CommandError(f"{email!r} is not an e-mail address.") from None
        call_command("migrate", verbosity=0)
        user = User.objects.filter(email=email.lower()).first() or User.objects.create_user(
            email, name or email
        )
        gains_a_role = instructor > user.is_instructor or researcher > user.is_researcher
        if gains_a_role and user.has_usable_password():
            # Anyone with a join link can sign up under any address. The role goes to whoever gets this link.
            user.set_unusable_password()
            user.api_token_digest = ""
            self.stderr.write(
                "The account's password and API token were cleared; the link lets it set new ones."
            )
        user.is_instructor |= instructor
        user.is_researcher |= researcher
        user.save()
        self.stdout.write(sign_in_link(user))
