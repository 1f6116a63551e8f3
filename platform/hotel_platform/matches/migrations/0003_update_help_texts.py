from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("matches", "0002_hidden_matches"),
    ]

    operations = [
        migrations.AlterField(
            model_name="game",
            name="decisions",
            field=models.BinaryField(help_text="See hotel_platform.matches.compression."),
        ),
        migrations.AlterField(
            model_name="seatrecord",
            name="data",
            field=models.BinaryField(help_text="See hotel_platform.matches.compression."),
        ),
    ]
