from grader.nbgrader.export_plugin import CsvExport

__all__ = ["CsvExport"]
