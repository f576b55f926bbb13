"""MQTT itself: packets, the two client links, and the logins that a broker is given."""
