"""A small copy of a run's picture, for a list of runs."""

from tools.page.pixels import data_url, from_data_url


def thumbnail(picture: str, size: tuple[int, int]) -> str:
    image = from_data_url(picture)
    image.thumbnail(size)
    return data_url(image)
