"""Looks into the HTML page without a browser."""

import base64
import re
import zlib


def unpacked(output):
    """Any format's output; in the page, its packed data is written out."""
    packed = re.compile(r'(?<=<script id="data" type="text/plain">)[^<]*')
    return packed.sub(lambda data: zlib.decompress(base64.b64decode(data[0])).decode(), output)
