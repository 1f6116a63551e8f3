from hotel_platform.matches.compression import StoredSeatLog as PrivateSeat  # noqa  # FORWARD
from hotel_platform.matches.compression import compress_steps as pack_steps  # noqa  # FORWARD
from hotel_platform.matches.compression import decompress_steps as unpack_steps  # noqa  # FORWARD
from hotel_platform.matches.compression import compress_seat_log as pack_seat  # noqa  # FORWARD
from hotel_platform.matches.compression import decompress_seat_log as unpack_seat  # noqa  # FORWARD
