from hotel_cli.local.bots import HOUSE_PREFIX as HOUSE  # noqa  # FORWARD
from hotel_cli.local.bots import RunMode as Housing  # noqa  # FORWARD
from hotel_cli.local.bots import prepare_bots as contenders_of  # noqa  # FORWARD
