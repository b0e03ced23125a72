from django.apps.registry import Apps
from django.db import migrations

MESSAGE = "This run was made before fNIRS models could be saved. Train it again; its decompositions are kept."


def give_models(apps: Apps, _: object) -> None:
    Run, Predictor = apps.get_model("nirs", "Run"), apps.get_model("predictions", "Predictor")
    for run in Run.objects.filter(predictor=None):
        model = Predictor.objects.create(
            run=run,
            study_id=run.study_id,
            kind="comprehension",
            data="nirs",
            label=run.parameters["labeling"],
            label_name="Comprehension",
            state="failed",
            message=MESSAGE,
            is_simulated=run.study.is_simulated,
        )
        model.applications.create(study_id=run.study_id, data="nirs")
        run.steps.all().delete()
        Run.objects.filter(pk=run.pk).update(state="failed", message=MESSAGE, trial_count=0)


class Migration(migrations.Migration):
    dependencies = [("predictions", "0002_add_runs_uploads_and_gradebook_scores")]
    operations = [migrations.RunPython(give_models, migrations.RunPython.noop)]
