from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    operations = [
        migrations.CreateModel(
            name="FormSubmission",
            fields=[
                ("form_digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("request_digest", models.CharField(max_length=64)),
                ("started_at", models.DateTimeField()),
                ("response", models.BinaryField(help_text="Encrypted. Null while the view runs.", null=True)),
            ],
        ),
    ]
