"""The guard on a coding agent's machine: its hook's formats, its transcript, and what is kept."""
