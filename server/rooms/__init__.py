"""The shells of running games: the main one, and private rooms."""
