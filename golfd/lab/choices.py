"""Choices that the command line lists, so this module imports nothing heavy."""

from enum import StrEnum


class Scale(StrEnum):
    STANDARD = "standard"
    MINMAX = "minmax"
    NONE = "none"


class Algorithm(StrEnum):
    WEIGHTED = "weighted"
    HUNGARIAN = "hungarian"
    IDENTITY = "identity"
    SIMPLE = "simple"
    GREEDY = "greedy"
    FTD = "ftd"
