"""Saving everything that MAGI keeps in JetStream to one file, and putting it back."""
