"""The course around the lessons: the checker, the exercises and the workbook."""
