"""The map as bodies meet it: walls, neighbours and ways round."""
