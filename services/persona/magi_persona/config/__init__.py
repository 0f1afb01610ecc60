"""Agents' files."""
