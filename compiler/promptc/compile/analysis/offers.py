"""Moved. This goes once nothing imports it."""

from .argument_fixes import SAMPLES as SAMPLES
from .argument_fixes import change_file as change_file
