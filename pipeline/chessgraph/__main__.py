"""`python -m chessgraph` is the `chessgraph` command."""

from chessgraph._cli import main

if __name__ == "__main__":
    main()
