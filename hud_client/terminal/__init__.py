"""The terminal HUD."""
