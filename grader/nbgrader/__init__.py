"""Every line that knows nbgrader's tables, notebooks or hooks."""
