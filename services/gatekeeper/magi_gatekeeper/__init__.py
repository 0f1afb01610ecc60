"""Admits requests from the bus, routes them, opens their cases and hands them to the seats."""
