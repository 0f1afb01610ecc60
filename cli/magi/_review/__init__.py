"""Reading a repository for `magi review`: its change, and what the seats look up in it."""
