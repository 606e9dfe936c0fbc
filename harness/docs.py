"""Reads the commands out of the docs."""

import re

from harness.datasets import REPOSITORY


def blocks(page):
    return re.findall(r"```(sh|python)\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL)
