"""A small copy of a picture, for a list of runs or examples."""

import base64

from PIL.Image import Image

from tools.page.pixels import encoded, from_data_url


def thumbnail(picture: str | Image, size: tuple[int, int]) -> str:
    image = (from_data_url(picture) if isinstance(picture, str) else picture).convert("RGB")
    image.thumbnail(size)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded(image, 'JPEG', quality=80)).decode()}"
