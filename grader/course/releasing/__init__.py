"""From course.toml to keys, notebooks, kits and the gradebook's cells."""
