"""The names that the nbgrader_config files of courses made by 0.1.0 import."""
