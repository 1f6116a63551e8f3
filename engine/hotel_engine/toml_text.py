from hotel_engine.text import NO_BREAK_SPACE as PASTED_SPACE  # noqa  # FORWARD
from hotel_engine.text import parse_toml as parse_toml  # noqa  # FORWARD
