"""A fixed set of rulings, routes and tasks, for any real model."""
