"""What was done to the data, or should be known about an answer, as a typed record."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import dataclass_transform


@dataclass_transform(frozen_default=True)
class Note(ABC):
    """A subclass is a frozen dataclass of facts. Code reads the facts, and people its `str`."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)

    @abstractmethod
    def __str__(self) -> str: ...
