"""Homes as earlier versions of fxflow left them."""

import zipfile
from pathlib import Path


def unpack(version, home):
    with zipfile.ZipFile(Path(__file__).with_name(f"format-{version}.zip")) as archive:
        archive.extractall(home)
