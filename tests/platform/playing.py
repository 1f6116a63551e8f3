from tests.platform.fake_worker import play_game as play_game  # noqa  # FORWARD
from tests.platform.fake_worker import make_build_report as build_report  # noqa  # FORWARD
from tests.platform.fake_worker import make_match_report as match_report  # noqa  # FORWARD
from tests.platform.fake_worker import FakeWorker as Worker  # noqa  # FORWARD
