"""The exercises, one file for each lesson. Importing a file registers its checks."""

import importlib
import pkgutil

from noclib.course.exercise import EXERCISES

__all__ = ["EXERCISES"]

for module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{module.name}")
