"""The smallest whole bot, as the README gives it."""

EAGER = """\
from hotel_bot import Bot, run

class Eager(Bot):
    def decide(self, state):
        return state.legal_actions()[-1]

if __name__ == "__main__":
    run(Eager)
"""
