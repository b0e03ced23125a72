from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                (
                    "worker",
                    models.CharField(
                        help_text="Its machine and process id",
                        max_length=300,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("queue", models.CharField(max_length=20)),
                ("seen_at", models.DateTimeField()),
                (
                    "key_digest",
                    models.CharField(
                        help_text="Shows whether all processes share a secret key", max_length=64
                    ),
                ),
            ],
        ),
    ]
