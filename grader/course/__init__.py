"""A course folder: its settings, its notebooks, its gradebook and its marks."""
