"""The prompt injection lab of lesson 06. All of it is in memory: nothing is sent anywhere."""

from noclib.course.injection.assistants import play
from noclib.course.injection.attacks import ATTACKS, Attack
from noclib.course.injection.defences import phrase_filter
from noclib.course.injection.table import scoreboard

__all__ = ["ATTACKS", "Attack", "phrase_filter", "play", "scoreboard"]
