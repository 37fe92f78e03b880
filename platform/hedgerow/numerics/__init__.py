"""Array routines shared by all methods; `__init__.pyi` lists them. They load on first use.

Everything is minimised. Shapes use n observations, p points, d variables and M objectives.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
