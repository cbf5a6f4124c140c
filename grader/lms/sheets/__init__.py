"""An earlier name."""
