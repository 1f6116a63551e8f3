from hotel_platform.core.scheduling import Duty
from hotel_platform.reviews.services import forget_pruned
from hotel_platform.reviews.turns import give_a_review_its_turn

DUTIES = [
    Duty("give a review its turn", give_a_review_its_turn),
    Duty("forget reviews of pruned games", forget_pruned, every_seconds=3600),
]
