from hotel_engine.text import PASTED_SPACE as PASTED_SPACE  # noqa  # FORWARD
from hotel_engine.text import parse_toml as parse_toml  # noqa  # FORWARD
