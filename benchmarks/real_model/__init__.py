"""A fixed set of rulings, choices, rubrics, routes and tasks, for any real model."""
