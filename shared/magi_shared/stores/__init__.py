"""What MAGI keeps on the bus, with a store for each kind of thing."""
