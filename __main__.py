"""`python -m sonocadx` does what the `sonocadx` command does."""

import sys

from sonocadx.main import main

if __name__ == "__main__":
    sys.exit(main())
