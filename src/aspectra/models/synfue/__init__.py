"""SynFue: syntax fusion with high-order pair scoring (Wu, Fei, Ren, Ji and Li, IJCAI 2021).

This is the model that the paper describes. Its released code is another; docs/families/synfue.md
lists where this departs from both.
"""

from aspectra.models.synfue.config import SynFueConfig
from aspectra.models.synfue.model import SynFue

__all__ = ["SynFue", "SynFueConfig"]
