from hotel_platform.hooks import PeriodicJob
from hotel_platform.reviews.models import Review


def delete_pruned_reviews() -> None:
    """Delete the reviews of games whose replay has been pruned, since nothing can show them."""
    Review.objects.filter(game__decisions=b"").only("pk").delete()


JOBS = [
    PeriodicJob("delete reviews of pruned games", delete_pruned_reviews, every_seconds=3600),
]
