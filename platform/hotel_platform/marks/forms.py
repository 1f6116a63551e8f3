from django import forms

from hotel_platform.marks.models import Override, Scheme


class SchemeForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Scheme
        fields = Scheme.SETTINGS
        labels = {
            "working_points": "Points for a working bot",
            "boss_points": "Points for each boss",
            "rating_points": "Points for the rating",
            "rating_low": "Rating that earns none",
            "rating_high": "Rating that earns all",
            "is_released": "Release the marks",
        }


class OverrideForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Override
        fields = ["points", "reason"]
        labels = {"points": "Mark"}
        help_texts = {"reason": "The student sees it once the marks are released."}
