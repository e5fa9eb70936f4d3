from django.db import migrations, models

FILES = ("sourcefile", "goldfile", "entrantfile")


class Migration(migrations.Migration):
    dependencies = [("annotation", "0004_move_files_and_keep_codes")]

    operations = [
        *(migrations.RemoveField(model_name=model, name="content") for model in FILES),
        *(
            migrations.AlterField(
                model_name=model,
                name="blob",
                field=models.OneToOneField(on_delete=models.PROTECT, related_name="%(class)s", to="annotation.blob"),
            )
            for model in FILES
        ),
    ]
