"""Results as tidy DataFrames; `__init__.pyi` lists the functions, which load on first use.

Each takes `Results`, or a part of them from `select`. Averages and tests use finished runs alone and say how many.
A case is one problem at one batch size and schedule.
Shapes use S strategies, N seeds, R rounds and M objectives.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
