from django.apps.registry import Apps
from django.db import migrations


def repeat_runs(apps: Apps, _: object) -> None:
    """Those that had finished before a run gave a model. Their decompositions are kept, so it is quick."""
    Run, Predictor = apps.get_model("nirs", "Run"), apps.get_model("predictions", "Predictor")
    Job = apps.get_model("jobs", "Job")
    for model in Predictor.objects.filter(run__trial_count=0, run__finished_at__isnull=False):
        Run.objects.filter(predictor=model).update(state="running", message="", finished_at=None)
        Predictor.objects.filter(pk=model.pk).update(state="working", message="")
        Job.objects.get_or_create(kind="predictions.train", key=model.pk, defaults={"not_before_s": 0})


class Migration(migrations.Migration):
    dependencies = [("predictions", "0003_give_each_run_its_model"), ("jobs", "0001_initial")]
    operations = [migrations.RunPython(repeat_runs, migrations.RunPython.noop)]
