from grader.nbgrader.hook import GuardedExporter, autograde

__all__ = ["GuardedExporter", "autograde"]
