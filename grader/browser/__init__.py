"""Python in a browser: the runtime's files, the worker that boots them, and a grading backend."""
