from grader.course.release import release

__all__ = ["release"]
