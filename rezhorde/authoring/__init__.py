"""What a game's maker uses: game files, Tiled maps, their checks, and the simulation."""
