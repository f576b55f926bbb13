"""The server's side of the rezzers: leases, what they are told, and what they report."""
