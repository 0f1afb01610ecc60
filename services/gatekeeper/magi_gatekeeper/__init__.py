"""Admits requests from the bus, opens their cases and hands them to the seats."""
