"""Runs agents. An agent is a YAML file and a prompt."""
