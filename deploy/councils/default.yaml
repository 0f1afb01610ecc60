# Only what differs from the built-in council. Another file here is another council: see docs/guides/councils.md.
name: default
# on_split: human
