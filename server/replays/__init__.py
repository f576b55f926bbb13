"""Recordings of fights: what stood where, and what happened."""
