"""Gives people in VR headsets their face back, as video and as expression curves.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that importing the package is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
