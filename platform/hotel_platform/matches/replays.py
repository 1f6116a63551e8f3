from hotel_platform.matches.selectors import PrunedError as PrunedError  # noqa  # FORWARD
from hotel_platform.matches.selectors import get_game_or_404 as find_game  # noqa  # FORWARD
from hotel_platform.matches.selectors import get_player_names as player_names  # noqa  # FORWARD
from hotel_platform.matches.selectors import load_replay as replay_of  # noqa  # FORWARD
from hotel_platform.matches.selectors import load_logs as logs_for  # noqa  # FORWARD
from hotel_platform.matches.selectors import build_viewer_data as viewer_data_for  # noqa  # FORWARD
