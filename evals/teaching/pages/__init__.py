"""The pages that lessons are about: drawn by the generator, and read by the real page reader."""
