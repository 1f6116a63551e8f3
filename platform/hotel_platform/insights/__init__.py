"""Statistics on what each version buys and builds, and on its faults and mistakes."""
