"""What MAGI's services have in common. Internal: programs import `magi`."""
