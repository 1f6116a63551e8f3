#!/usr/bin/env python
"""Django's usual entry point. It is the same as `hotel admin`."""

import sys

from hotel_cli.main import main

if __name__ == "__main__":
    sys.argv.insert(1, "admin")
    main()
