"""The bridge's reading and writing, on real pipes."""

import os

import pytest

from hotel_bot.bridge import MAX_LINE_BYTES, MAX_UNREAD_BYTES
from hotel_bot.bridge.pipes import BotInput, BotOutput, UnreadError


@pytest.fixture
def pipe():
    read_fd, write_fd = os.pipe()
    with open(read_fd, "rb") as reading, open(write_fd, "wb", buffering=0) as writing:  # noqa: PTH123
        yield reading, writing


def read_in_pieces(pipe, data, size):
    reading, writing = pipe
    output, commands = BotOutput(reading.fileno()), []
    for start in range(0, len(data), size):
        writing.write(data[start : start + size])
        commands += output.read_commands()
    writing.close()
    with pytest.raises(EOFError):
        output.read_commands()
    return commands


@pytest.mark.parametrize("size", [1, 2, 3, 5, 7, 11, 1000])
def test_commands_and_log_are_the_same_however_the_output_is_cut(pipe, capfdbinary, size):
    data = b"\xef\xbb\xbf@ready\r\nme@home\n\n@note a\n@note b\n @indented\n\xff\0\n@play pass\n@unfinished"
    assert read_in_pieces(pipe, data, size) == [b"@ready\r", b"@note a", b"@note b", b"@play pass"]
    assert capfdbinary.readouterr().err == b"me@home\n\n @indented\n\xff\0\n@unfinished"


def test_the_empty_line_of_a_kit_before_ready_is_not_logged(pipe, capfdbinary):
    assert read_in_pieces(pipe, b"loaded\n\n@ready\n", 100) == [b"@ready"]
    assert capfdbinary.readouterr().err == b"loaded\n"


def test_a_long_log_line_is_kept_whole_and_a_long_command_is_not(pipe, capfdbinary):
    log = b"x" + b"@" * 300_000 + b"\n"
    long, following = read_in_pieces(pipe, log + b"@" * 900_000 + b"\n@play pass\n", 4000)
    assert MAX_LINE_BYTES < len(long) < 2 * MAX_LINE_BYTES
    assert (following, capfdbinary.readouterr().err) == (b"@play pass", log)


@pytest.mark.parametrize("always_use_thread", [False, True])
def test_writing_never_waits_and_keeps_its_order_up_to_the_limit(pipe, always_use_thread):
    reading, writing = pipe
    bot_input = BotInput(writing.fileno(), always_use_thread=always_use_thread)
    lines = [f"{number}\n" * (number % 500) for number in range(2000)]
    for _ in range(2):
        for line in lines:
            bot_input.write(line)
        with pytest.raises(UnreadError):
            bot_input.write("x" * MAX_UNREAD_BYTES)
        assert not bot_input.wait_until_written(0)
        expected = "".join(lines).encode()
        assert reading.read(len(expected)) == expected
        assert bot_input.wait_until_written(60)


@pytest.mark.parametrize("always_use_thread", [False, True])
def test_what_is_written_to_a_closed_input_is_dropped(pipe, always_use_thread):
    reading, writing = pipe
    reading.close()
    bot_input = BotInput(writing.fileno(), always_use_thread=always_use_thread)
    bot_input.write("go\n")
    assert bot_input.wait_until_written(60)
