"""The `magi` command. A command imports what it needs when it runs, so that all start quickly."""
