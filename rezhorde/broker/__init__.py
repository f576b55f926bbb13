"""The two brokers, and the process that keeps either one's logins current."""
