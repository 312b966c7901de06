"""`python -m noclib` is the `noc` command."""

from noclib.cli import main

if __name__ == "__main__":
    main(prog_name="noc")
