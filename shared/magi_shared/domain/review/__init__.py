"""The rules of a code review: its parts, placing and merging findings, and the ruling. Pure."""
