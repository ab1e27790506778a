"""Trains, queries and compares word vectors.

model = wordshard.Model("model.h5")
model["river"]
model.neighbors("river")
"""

import os

from wordshard import _core
from wordshard.comparing import align, compare, weat
from wordshard.errors import Error, NoVectorError
from wordshard.model import Model
from wordshard.training import TrainingState, TrainingWarning, train

__all__ = [
    "Error",
    "Model",
    "NoVectorError",
    "TrainingState",
    "TrainingWarning",
    "align",
    "compare",
    "train",
    "weat",
]
__version__: str = _core.version

# A forked child, as multiprocessing makes, would wait for ever for OpenMP threads that it lacks.
os.register_at_fork(before=_core.release_threads)
