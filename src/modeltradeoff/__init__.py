"""Where do equally accurate models disagree, whom does that affect, and which should you pick?"""

import lazy_loader

# The names are listed in __init__.pyi and imported on first use, so that short jobs start fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
