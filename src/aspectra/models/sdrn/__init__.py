"""SDRN: Synchronous Double-channel Recurrent Network (Chen, Liu, Wang, Zhang and Chi, ACL 2020).

docs/families/sdrn.md lists where this departs from the paper and from its authors' code.
"""

from aspectra.models.sdrn.model import SDRN
from aspectra.models.sdrn.network import SDRNConfig

__all__ = ["SDRN", "SDRNConfig"]
