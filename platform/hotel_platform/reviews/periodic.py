from hotel_platform.hooks import PeriodicJob
from hotel_platform.reviews.services import forget_pruned
from hotel_platform.reviews.turns import give_a_review_its_turn

JOBS = [
    PeriodicJob("give a review its turn", give_a_review_its_turn),
    PeriodicJob("forget reviews of pruned games", forget_pruned, every_seconds=3600),
]
