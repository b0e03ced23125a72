from django.db import migrations, models
from django.db.migrations.state import StateApps


def confirm_role_holders(apps: StateApps, schema_editor: object) -> None:
    """They got their roles by link."""
    users = apps.get_model("people", "User").objects
    users.exclude(is_instructor=False, is_researcher=False, is_administrator=False).update(is_confirmed=True)


class Migration(migrations.Migration):
    dependencies = [
        ("people", "0002_administrators"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="is_confirmed",
            field=models.BooleanField(default=False, help_text="Known to belong to its address's owner"),
        ),
        migrations.RunPython(confirm_role_holders, migrations.RunPython.noop),
    ]
