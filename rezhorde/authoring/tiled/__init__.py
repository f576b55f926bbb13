"""Reads maps saved by Tiled."""
