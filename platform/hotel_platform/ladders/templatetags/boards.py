from hotel_platform.ladders.templatetags.ladder_tags import register

register.tag("board", register.tags["leaderboard"])  # HANDOVER
