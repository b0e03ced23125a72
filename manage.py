#!/usr/bin/env python
"""The same as the `readsense` command."""

from readsense_site.cli import main

if __name__ == "__main__":
    main()
