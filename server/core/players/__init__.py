"""Players: their controls, their runs, and what they see."""
