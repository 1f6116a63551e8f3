"""Runs the bridge: python -P -m hotel_bot.bridge"""

import gc
import os

from hotel_bot import _gc_paused

if __name__ == "__main__":
    with _gc_paused():
        from hotel_bot.bridge.relay import relay

        gc.freeze()
    # An ordinary exit would wait for threads and for gRPC, and the bot's input ends only with this process.
    os._exit(relay())
