"""Reads the data of a report.html, with no code of the page."""

import base64
import json
import re
import zlib

import numpy as np

SIZE_LIMIT = 10_000_000


def inflate(text):
    return zlib.decompress(base64.b64decode(text, validate=True))


def data_of(directory):
    page = (directory / "report.html").read_text()
    assert len(page.encode()) < SIZE_LIMIT
    text = re.search('<script id="data" type="application/json">(.*?)</script>', page)[1]
    [content] = json.loads(
        text, object_hook=lambda it: np.frombuffer(inflate(it["packed"])) if "packed" in it else it
    ).values()
    return content


def planes_of(animation, frame):
    low, high = np.frombuffer(inflate(frame["levels"]), np.uint8).astype(int).reshape(2, -1)
    zigzag = low + 256 * high
    levels = np.cumsum(np.where(zigzag % 2, -(zigzag + 1) // 2, zigzag // 2))
    planes = {}
    for plane, peak in zip(animation["planes"], frame["peaks"], strict=True):
        shape = plane["across"]["points"], plane["up"]["points"]
        own, levels = np.split(levels, [shape[0] * shape[1]])
        planes[plane["name"]] = own.reshape(shape) * peak / animation["topLevel"]
    assert levels.size == 0
    return planes


def charts_of(content):
    return {chart["title"]: chart for part in content["sections"] for chart in part["charts"]}


def warnings_of(directory):
    section = re.search('id="health".*?</section>', (directory / "report.html").read_text(), re.S)
    return re.findall("<li>(.*?)</li>", section[0], re.S)
