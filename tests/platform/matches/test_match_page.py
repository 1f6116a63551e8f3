import re

from hotel_contracts.jobs import FaultReport
from hotel_engine import FaultKind


def test_a_game_names_the_bot_that_faulted_apart_from_its_winner(arena, client):
    match = arena.match(*arena.house("random", "builder"), deals=1)
    arena.worker.run(match.job_id, faults=lambda *_: [FaultReport(0, 3, FaultKind.CRASH, "")])
    page = client.get(match.get_absolute_url()).text
    tiles = re.findall(r'class="game".*?<b>(.*?)</b>.*?class="bad">(.*?)<', page, re.DOTALL)
    assert sorted(tiles) == [
        ("house:builder", "house:random: crash"),
        ("house:random", "house:builder: crash"),
    ]
