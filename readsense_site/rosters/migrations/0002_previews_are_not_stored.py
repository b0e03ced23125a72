from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("rosters", "0001_initial"),
    ]

    operations = [
        migrations.DeleteModel(
            name="Draft",
        ),
    ]
