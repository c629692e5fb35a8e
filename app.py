"""The `whybox` command."""

import sys

from whybox.components.commands.main import run


def main() -> None:
    run(sys.argv[1:])


if __name__ == "__main__":
    main()
